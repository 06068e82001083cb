// Each observing pass, checked by what the shader leaves in the tools' buffer. Shaders go through a DXIL container.
#include <bit>

#include "sheen/printed.h"
#include "tests/run/program.h"

namespace sheen::test {
namespace {

using Words = std::vector<uint32_t>;

constexpr std::string_view kToolsOnCpu =
    "{Name: Tools, Kind: RWByteAddressBuffer, DirectXBinding: {Register: 0, Space: 0xfffffffe}}";
constexpr std::string_view kToolsOnVulkan =
    "Resources: [{Name: Tools, Kind: RWByteAddressBuffer, VulkanBinding: {Binding: 0}}]";
constexpr std::string_view kOutAtU0 = "{Name: Out, Kind: RWStructuredBuffer, DirectXBinding: {Register: 0, Space: 0}}";

class Observed : public Program {
 protected:
  // Gives what the passes print.
  std::string instrument(std::string_view arguments, std::string_view passes, std::string_view out) const {
    EXPECT_TRUE(ends(sheen(format("s.hlsl {} -Fo in.dxil", arguments)), 0));
    const Exit exit = sheen(format("opt in.dxil -o {} '{}'", out, passes));
    EXPECT_TRUE(ends(exit, 0));
    return exit.output;
  }

  // Three triangles cover the first four, three and two of four pixels. The second is behind the first.
  Words draw_hits(std::string_view pixel_shader, std::string_view options) const {
    write("s.hlsl", format(R"(float4 vertex(uint i : SV_VertexID) : SV_Position {{
      return float4(i % 3 == 0 ? -9 : 1 - i / 3 * 0.5, i % 3 == 0 ? 0 : i % 3 == 1 ? 9 : -9, i / 3 == 1 ? 0.75 : 0.5, 1);
    }}
    {})",
                           pixel_shader));
    instrument("-T ps_6_0 -E pixel",
               format("-hlsl-dxil-add-pixel-hit-instrmentation,rt-width=4,num-pixels=4{}", options), "ps.spv");
    write("p.yaml", format("Shaders: [{{Stage: Vertex, Entry: vertex}}, {{Stage: Pixel, Entry: pixel}}]\nBuffers:\n"
                           "- {{Name: T, Format: Float32, Channels: 4, OutputProps: {{Width: 4, Height: 1}}}}\n"
                           "- {{Name: Tools, Format: UInt32, Data: [0, 0, 0, 0, 0, 0, 0, 0, 5]}}\n"
                           "Bindings: {{RenderTarget: T}}\nDispatchParameters: {{VertexCount: 9}}\n"
                           "DescriptorSets: [Resources: [], {}]",
                           kToolsOnVulkan));
    EXPECT_TRUE(ends(sheen("run p.yaml s.hlsl ps.spv --device vulkan --save Tools=tools.bin"), 0));
    return numbers<uint32_t>("tools.bin");
  }

  // Runs `out.dxil` on the CPU, or `out.spv` on Vulkan.
  Words tools_after(std::string_view shader, uint32_t bytes, std::string_view buffers,
                    std::string_view resources) const {
    const bool is_spirv = shader.ends_with(".spv");
    write("p.yaml", format("{}Buffers: [{{Name: Tools, Format: UInt32, FillSize: {}}}, {{Name: Out, Format: UInt32, "
                           "FillSize: 16}}{}]\n"
                           "DescriptorSets: [Resources: [{}{}{}]{}]",
                           kCompute, bytes, buffers, kOutAtU0, resources, is_spirv ? "" : format(", {}", kToolsOnCpu),
                           is_spirv ? format(", {}", kToolsOnVulkan) : ""));
    EXPECT_TRUE(ends(sheen(format("run p.yaml {} --device {} --save Tools=tools.bin --save Out=out.bin", shader,
                                  is_spirv ? "vulkan" : "cpu")),
                     0));
    return numbers<uint32_t>("tools.bin");
  }
};

TEST_F(Observed, CountsTheHitsOfOverlappingTriangles) {
  constexpr std::string_view kPlain = "float4 pixel() : SV_Target { return 1; }";
  EXPECT_EQ(draw_hits(kPlain, ""), (Words{3, 3, 2, 1, 0, 0, 0, 0, 5}));
  EXPECT_EQ(draw_hits(kPlain, ",add-pixel-cost=1"), (Words{3, 3, 2, 1, 15, 15, 10, 5, 5}));
  EXPECT_EQ(draw_hits(kPlain, ",force-early-z=1"), (Words{2, 2, 1, 1, 0, 0, 0, 0, 5}));
}

TEST_F(Observed, CountsHitsAtEveryReturnButNotAfterADiscard) {
  EXPECT_EQ(draw_hits(R"(float4 pixel(float4 p : SV_Position) : SV_Target {
    [branch] if (p.x < 1) return ddx(p);
    [branch] if (p.x < 2) discard;
    return 2;
  })",
                      ""),
            (Words{3, 0, 2, 1, 0, 0, 0, 0, 5}));
}

constexpr std::string_view kTriplingLoop = R"(
RWStructuredBuffer<uint> results : register(u0);
[numthreads(4, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  float x = 1;
  [loop] for (uint i = 0; i <= id; ++i) x *= 3;
  results[id] = x;
})";

// The floats that the blocks record, found as a debugger would: by the text alone.
std::vector<float> traced_floats(const std::string& text, const Words& words, uint32_t bytes) {
  std::vector<float> floats;
  for (size_t at = 2; at < bytes / 4; at += 3 + (words[at] >> 16)) {
    EXPECT_EQ(words[at] & 0xffff, 249U << 8);
    EXPECT_EQ(words[at + 1], words[1]);
    const size_t start = text.find(format("Block#{}:", words[at + 2]));
    size_t value = at + 3;
    for (size_t end = text.find(",a;", start); end < text.find('\n', start); end = text.find(",a;", end + 1), ++value) {
      if (text[text.rfind(',', end - 1) - 1] == 'f') floats.push_back(std::bit_cast<float>(words[value]));
    }
    EXPECT_EQ(value, at + 3 + (words[at] >> 16));
  }
  floats.erase(std::unique(floats.begin(), floats.end()), floats.end());
  return floats;
}

TEST_F(Observed, TracesALoopOfOneThread) {
  write("s.hlsl", kTriplingLoop);
  for (const std::string_view out : {"out.dxil", "out.spv"}) {
    const std::string text = instrument("-T cs_6_6", "-hlsl-dxil-debug-instrumentation,UAVSize=4096,parameter0=2", out);
    EXPECT_TRUE(text.starts_with("InterestingCounterOffset:2044\nOverflowThreshold:1023\nBlock#0:"));
    const Words words = tools_after(out, 4096, "", "");
    EXPECT_EQ(traced_floats(text, words, words[2044 / 4]), (std::vector<float>{1, 3, 9, 27}));
    EXPECT_GT(words.back(), words[2044 / 4]);  // The three other threads.
    EXPECT_EQ(numbers<uint32_t>("out.bin"), (Words{3, 9, 27, 81}));
  }
}

TEST_F(Observed, TracesOnlyTheChosenBlocks) {
  write("s.hlsl", kTriplingLoop);
  instrument("-T cs_6_0", "-trace_steps,UAVSize=4096,FirstInstruction=1000", "out.dxil");
  EXPECT_EQ(tools_after("out.dxil", 4096, "", "")[2044 / 4], 8U);
}

TEST_F(Observed, TracksADynamicIndexAndAHeap) {
  write("s.hlsl", R"(
    RWStructuredBuffer<uint> results : register(u0);
    ByteAddressBuffer inputs[4] : register(t1);
    [numthreads(2, 1, 1)] void main(uint id : SV_DispatchThreadID) {
      RWByteAddressBuffer heaped = ResourceDescriptorHeap[NonUniformResourceIndex(1 + id)];
      heaped.Store(0, 1);
      results[results.IncrementCounter()] = inputs[NonUniformResourceIndex(1 + 2 * id)].Load(0);
    })");
  EXPECT_EQ(instrument("-T cs_6_6", "-hlsl-dxil-pix-shader-access-instrumentation,config=S0:1:4i4;U0:5:1i1;.72;96;104",
                       "out.dxil"),
            "DynamicallyIndexedBindPoints=S0:0;.DynamicallyBoundResources=R-1;.\n");
  Words words = tools_after("out.dxil", 104, ", {Name: In, Format: UInt32, FillSize: 4, ArraySize: 4}",
                            ", {Name: In, Kind: ByteAddressBuffer, DirectXBinding: {Register: 1, Space: 0}},"
                            "{Name: Out, Kind: RWByteAddressBuffer, HeapIndex: 1}");
  constexpr uint32_t kComputeStage = 5U << 28;
  EXPECT_EQ(words[18] >> 24, (kComputeStage | 1 << 27) >> 24);  // Index 2 is beyond the heap's records.
  words[18] = 0;
  // t4 is beyond the range, and so marks slot 0. t2 has slot 3, and u0 slot 5.
  EXPECT_EQ(words, (Words{1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, kComputeStage | 3 << 24,
                          0, 0, 0}));
}

TEST_F(Observed, PrintsThroughABuffer) {
  write("s.hlsl", R"(
    [numthreads(4, 1, 1)] void main(int id : SV_DispatchThreadID) {
      if (id == 3) for (int i = 0; i < id; ++i) printf("%d: %.2v2f\\%lu\n", -i, float2(i, 0.5), uint64_t(id) << 32);
    })");
  const auto print = [&](uint32_t bytes) {
    const Exit exit = sheen(format("s.hlsl -T cs_6_0 -Fo out.dxil -buffer_printf,UAVSize={}", bytes));
    EXPECT_TRUE(ends(exit, 0));
    const Words words = tools_after("out.dxil", bytes, "", "");
    return decode_printed(exit.output, std::as_bytes(std::span(words)));
  };
  std::vector<std::string> calls{"0: 0.00, 0.50\\12884901888\n", "-1: 1.00, 0.50\\12884901888\n",
                                 "-2: 2.00, 0.50\\12884901888\n"};
  const Printed whole = print(80);
  EXPECT_EQ(whole.calls, calls);
  EXPECT_FALSE(whole.is_truncated);
  const Printed cut = print(76);
  calls.pop_back();
  EXPECT_EQ(cut.calls, calls);
  EXPECT_TRUE(cut.is_truncated);
  EXPECT_EQ(whole.error + cut.error, "");
}

TEST(Printed, ReportsWhatItCannotRead) {
  const Words words{8, 0, 2, 7};
  const std::span<const std::byte> bytes = std::as_bytes(std::span(words));
  EXPECT_EQ(decode_printed("Print#1::a\r\nPrint#2:u32:%u\r\n", bytes).calls, std::vector<std::string>{"7"});
  for (const std::string_view formats :
       {"Print#1::a", "Print#2:u32:%u", "Print#1::a\nPrint#2:u64:%u", "Print#1:u3", "Print#1::\\0"}) {
    EXPECT_NE(decode_printed(formats, bytes).error, "") << formats;
  }
  EXPECT_NE(decode_printed("", {}).error, "");
  EXPECT_TRUE(decode_printed("Print#1::a\nPrint#2:u32:%u", bytes.first(13)).is_truncated);
}

}  // namespace
}  // namespace sheen::test
