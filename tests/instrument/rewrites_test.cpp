// Each pass, checked by what the shader then does. The shaders go through a DXIL container on their way.
#include <array>
#include <cmath>

#include "kernel/library/image.h"
#include "tests/kernel/shader.h"
#include "tests/run/program.h"

namespace sheen::test {
namespace {

using Pixel = std::array<float, 4>;
using Row = std::vector<Pixel>;

constexpr std::string_view kCoveringVertices = R"(
float4 corner(uint i) { return float4(i == 1 ? 3 : -1, i == 2 ? -3 : 1, 0.5, 1); }
float4 vertex(uint i : SV_VertexID) : SV_Position { return corner(i); }
)";

class Rewritten : public Program {
 protected:
  void rewrite(const std::string& entry, std::string_view profile, std::string_view passes,
               std::string_view out) const {
    ASSERT_TRUE(ends(sheen(format("s.hlsl -T {} -E {} -Fo in.dxil", profile, entry)), 0));
    ASSERT_TRUE(ends(sheen(format("opt in.dxil -o {} {}", out, passes)), 0));
  }

  struct Scene {
    std::string_view pixel_passes;
    std::string_view vertex_passes;
    std::string vertex_entry = "vertex";
    std::string_view buffers;
    std::string_view bindings;
    std::string_view sections;
  };

  // Onto two pixels, which start as -1.
  Row draw(std::string_view shaders, const Scene& scene) const {
    write("s.hlsl", format("{}{}", kCoveringVertices, shaders));
    rewrite(scene.vertex_entry, "vs_6_0", scene.vertex_passes, "vs.spv");
    rewrite("pixel", "ps_6_0", scene.pixel_passes, "ps.spv");
    write("p.yaml",
          format("Shaders: [{{Stage: Vertex, Entry: {}}}, {{Stage: Pixel, Entry: pixel}}]\nBuffers:\n"
                 "- {{Name: T, Format: Float32, Channels: 4, OutputProps: {{Width: 2, Height: 1}}, FillValue: -1}}\n"
                 "{}\nBindings: {{RenderTarget: T, {}}}\nDispatchParameters: {{VertexCount: 3}}\n{}",
                 scene.vertex_entry, scene.buffers, scene.bindings, scene.sections));
    EXPECT_TRUE(ends(sheen("run p.yaml vs.spv ps.spv --device vulkan --save T=t.bin"), 0));
    return numbers<Pixel>("t.bin");
  }

  std::vector<float> compute(std::string_view sections, std::string_view shader, std::string_view passes) const {
    write("s.hlsl", shader);
    write("p.yaml", format("{}{}", kCompute, sections));
    rewrite("main", "cs_6_6", passes, "out.dxil");
    EXPECT_TRUE(ends(sheen("run p.yaml out.dxil --save Out=out.bin"), 0));
    return numbers<float>("out.bin");
  }

  std::string listing(std::string_view file) const { return sheen(format("-dumpbin {}", file)).output; }
};

constexpr Pixel kBlank{-1, -1, -1, -1};
constexpr Pixel kSevens{7, 7, 7, 7};
constexpr std::string_view kDiscarding = R"(
float4 pixel(float4 p : SV_Position) : SV_Target { clip(p.x - 1); return 7; })";

TEST_F(Rewritten, WritesAConstantColor) {
  EXPECT_EQ(draw(kDiscarding, {"-hlsl-dxil-constantColor,constant-red=0.25,constant-blue=-3"}),
            (Row{kBlank, {0.25, 1, -3, 1}}));
}

TEST_F(Rewritten, ReadsAConstantColorFromABuffer) {
  EXPECT_EQ(
      draw(kDiscarding, {.pixel_passes = "-constant_color,mod-mode=1",
                         .buffers = "- {Name: C, Format: Float32, Data: [2, 3, 4, 5]}",
                         .sections = "DescriptorSets: [Resources: [], Resources: [{Name: C, Kind: ConstantBuffer, "
                                     "VulkanBinding: {Binding: 1}}]]"}),
      (Row{kBlank, {2, 3, 4, 5}}));
}

TEST_F(Rewritten, RemovesDiscards) {
  EXPECT_EQ(draw(kDiscarding, {}), (Row{kBlank, kSevens}));
  EXPECT_EQ(draw(kDiscarding, {"-remove_discards"}), (Row{kSevens, kSevens}));
}

TEST_F(Rewritten, TestsDepthEarly) {
  // The triangle lies at 0.5, so it passes the test only if that comes before the shader.
  constexpr std::string_view kPushingBack = "float4 pixel(out float z : SV_Depth) : SV_Target { z = 0.9; return 7; }";
  Scene scene{.buffers = "- {Name: Z, Format: Depth32, OutputProps: {Width: 2, Height: 1}, FillValue: 0.7}",
              .bindings = "DepthTarget: Z"};
  EXPECT_EQ(draw(kPushingBack, scene), (Row{kBlank, kBlank}));
  scene.pixel_passes = "-force_early_z";
  EXPECT_EQ(draw(kPushingBack, scene), (Row{kSevens, kSevens}));
}

TEST_F(Rewritten, WritesIndexedOutputsWhole) {
  write("vs.ir", R"(module vs_6_0
input @id: u32 [semantic=SV_VertexID, system_value=SV_VertexID]
output @p: f32x4 [semantic=SV_Position, system_value=SV_Position]
output @rows: array<f32, 3> [semantic=ROWS]
function @vertex() {
  %0: u32 = load @id
  %1: f32x4 = extract array<f32x4, 3>((-1.0, 1.0, 0.0, 1.0), (3.0, 1.0, 0.0, 1.0), (-1.0, -3.0, 0.0, 1.0)), %0
  store @p, %1
  %2: u32 = udiv %0, 3
  %3: u32 = add %2, 1
  %4: ptr<output, f32> = access @rows, %3
  store %4, 6.0
  return
}
entry vertex vertex = @vertex
)");
  write("s.hlsl", "float4 pixel(float rows[3] : ROWS) : SV_Target { return float4(rows[0], rows[1], rows[2], 1); }");
  write("p.yaml",
        "Shaders: [{Stage: Vertex, Entry: vertex}, {Stage: Pixel, Entry: pixel}]\n"
        "Buffers: [{Name: T, Format: Float32, Channels: 4, OutputProps: {Width: 1, Height: 1}, FillValue: -1}]\n"
        "Bindings: {RenderTarget: T}\nDispatchParameters: {VertexCount: 3}");
  ASSERT_TRUE(ends(sheen("opt vs.ir -o vs.spv -eliminate_output_indexing"), 0));
  ASSERT_TRUE(ends(sheen("run p.yaml vs.spv s.hlsl --device vulkan --save T=t.bin"), 0));
  EXPECT_EQ(numbers<Pixel>("t.bin"), (Row{{0, 6, 0, 1}}));

  ASSERT_TRUE(ends(sheen("opt vs.ir -o before.dxil"), 0));
  ASSERT_TRUE(ends(sheen("opt before.dxil -o after.dxil -hlsl-dxil-eliminate-output-dynamic"), 0));
  constexpr std::string_view kIndexedStore = "storeOutput.f32(i32 5, i32 1, i32 %";
  EXPECT_NE(listing("before.dxil").find(kIndexedStore), std::string::npos);
  EXPECT_EQ(listing("after.dxil").find(kIndexedStore), std::string::npos);
}

TEST_F(Rewritten, PreservesPartlyWrittenOutputs) {
  EXPECT_EQ(draw("void pixel(out float4 color : SV_Target) { color.y = 2; }", {"-preserve_outputs"}),
            (Row{{0, 2, 0, 0}, {0, 2, 0, 0}}));
  ASSERT_TRUE(ends(sheen("opt in.dxil -o out.dxil -preserve_outputs"), 0));
  EXPECT_NE(listing("out.dxil").find("i32 0, i32 0, i8 3, float 0.0"), std::string::npos);
}

TEST_F(Rewritten, LoadsTheFirstSample) {
  namespace library = kernel::library;
  const std::vector<float> samples{5, 6, 7, 8};
  const library::Image image{library::Format::of(library::Encoding::Float, 1, 32), {1, 1, 1}, 1, 1, 4};
  library::Blob blob = library::lay_out(image, {reinterpret_cast<const uint8_t*>(samples.data()), 4 * sizeof(float)});
  write("s.hlsl", R"(Texture2DMS<float> In; RWStructuredBuffer<float> Out;
[numthreads(1, 1, 1)] void main() { Out[0] = In.Load(0, 3); })");
  rewrite("main", "cs_6_6", "-reduce_msaa", "out.dxil");
  const auto loaded_by = [&](std::string_view file) {
    std::vector<float> out(1);
    testing::Shader(read(file)).run({blob.descriptor(), testing::view(out)});
    return out[0];
  };
  EXPECT_EQ(loaded_by("in.dxil"), 8);
  EXPECT_EQ(loaded_by("out.dxil"), 5);
}

TEST_F(Rewritten, ExpandsTrigonometryClosely) {
  const std::vector<float> results = compute(R"(Buffers: [{Name: Out, Format: Float32, Stride: 4, FillSize: 544}]
DescriptorSets: [Resources: [{Name: Out, Kind: RWStructuredBuffer, DirectXBinding: {Register: 0, Space: 0}}]])",
                                             R"(RWStructuredBuffer<float> Out;
[numthreads(17, 1, 1)] void main(uint i : SV_GroupIndex) {
  const float x = i / 8.0 - 1;
  const float all[] = {tan(x), asin(x), acos(x), atan(x * 5), sinh(x), cosh(x), tanh(x), tanh(x * 200)};
  for (uint k = 0; k < 8; ++k) Out[i * 8 + k] = all[k];
})",
                                             "-expand_trigonometry");
  ASSERT_EQ(results.size(), 17U * 8);
  for (size_t i = 0; i < 17; ++i) {
    const double x = static_cast<double>(i) / 8 - 1;
    const double wanted[] = {std::tan(x),  std::asin(x), std::acos(x), std::atan(x * 5),
                             std::sinh(x), std::cosh(x), std::tanh(x), std::tanh(x * 200)};
    for (size_t k = 0; k < 8; ++k) EXPECT_NEAR(results[i * 8 + k], wanted[k], 1e-4) << "function " << k << " of " << x;
  }
  for (const std::string_view gone : {"; Tan(", "; Asin(", "; Acos(", "; Atan(", "; Hsin(", "; Hcos(", "; Htan("}) {
    EXPECT_NE(listing("in.dxil").find(gone), std::string::npos) << gone;
    EXPECT_EQ(listing("out.dxil").find(gone), std::string::npos) << gone;
  }
}

}  // namespace
}  // namespace sheen::test
