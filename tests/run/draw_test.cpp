// Graphics stages, checked by the pixels that they leave on a 4 by 4 target.
#include <array>

#include "tests/run/program.h"

namespace sheen::test {
namespace {

using Color = std::array<float, 4>;
constexpr int kSide = 4;

// `corner` gives a triangle that covers the target, and `uv` runs from 0 to 1 across it, rightwards and down.
constexpr std::string_view kCover = R"(
float2 corner_uv(uint i) { return float2(i % 3 == 1, i % 3 == 2) * 2; }
float4 corner(uint i, float z = 0) { return float4(corner_uv(i) * float2(2, -2) + float2(-1, 1), z, 1); }
)";
constexpr std::string_view kPlainVertices = R"(
void vertex(uint i : SV_VertexID, out float4 p : SV_Position, out float2 uv : UV) { p = corner(i); uv = corner_uv(i); }
#define PIXEL float4 pixel(float4 p : SV_Position, float2 uv : UV) : SV_Target
)";

struct Scene {
  std::string_view buffers;
  std::string_view bindings;
  std::string_view sections;
  std::string_view options;
  std::string_view stages;
  int vertex_count = 3;
};

class Draw : public Program {
 protected:
  Exit draw(std::string_view shaders, const Scene& scene = {}) const {
    return run(format("Shaders: [{{Stage: Vertex, Entry: vertex}}, {}{{Stage: Pixel, Entry: pixel}}]\n"
                      "Buffers:\n"
                      "- {{Name: Target, Format: Float32, Channels: 4, OutputProps: {{Width: 4, Height: 4}}, "
                      "FillValue: -1}}\n{}\n"
                      "Bindings: {{RenderTarget: Target, {}}}\nDispatchParameters: {{VertexCount: {}}}\n{}",
                      scene.stages, scene.buffers, scene.bindings, scene.vertex_count, scene.sections),
               format("{}{}", kCover, shaders), format("--device vulkan --save Target=target.bin {}", scene.options));
  }
  Exit shade(std::string_view pixel_shader, const Scene& scene = {}) const {
    return draw(format("{}{}", kPlainVertices, pixel_shader), scene);
  }

  // `expected` is given each pixel's centre.
  void expect_pixels(const Exit& exit, Color (*expected)(float x, float y)) const {
    ASSERT_TRUE(ends(exit, 0));
    const std::vector<Color> pixels = numbers<Color>("target.bin");
    ASSERT_EQ(pixels.size(), size_t{kSide} * kSide);
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        const Color wanted = expected(static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F);
        for (size_t i = 0; i < wanted.size(); ++i) {
          EXPECT_NEAR(pixels[y * kSide + x][i], wanted[i], 1e-4) << "rgba"[i] << " at " << x << ", " << y;
        }
      }
    }
  }
};

constexpr Color kUntouched{-1, -1, -1, -1};

TEST_F(Draw, PutsTheTopOfClipSpaceInTheFirstRow) {
  expect_pixels(shade("PIXEL { return float4(p.xy, uv); }"), [](float x, float y) {
    return Color{x, y, x / 4, y / 4};
  });
}

TEST_F(Draw, InterpolatesAsEachModeSays) {
  // The second corner has a w of 4 and a value of 1 more than the others'.
  const Exit exit = draw(R"(struct V {
  float4 p : SV_Position;
  float smooth : A;
  noperspective float screen : B;
  nointerpolation float first : C;
  centroid float inside : D;
};
V vertex(uint i : SV_VertexID) {
  const float value = i == 1 ? 6 : 5;
  const V v = {corner(i) * (i == 1 ? 4 : 1), value, value, 5 + i, value};
  return v;
}
float4 pixel(V v) : SV_Target { return float4(v.smooth, v.screen, v.first, v.inside); })");
  expect_pixels(exit, [](float x, float) {
    const float weight = x / 8;
    const float corrected = weight / 4 / (1 - weight + weight / 4);
    return Color{5 + corrected, 5 + weight, 5, 5 + corrected};
  });
}

TEST_F(Draw, PassesIntegersMatricesAndArraysBetweenStages) {
  const Exit exit = draw(R"(struct V { float4 p : SV_Position; int n : N; float2x3 m : M; float a[2] : A; bool b : B; };
V vertex(uint i : SV_VertexID) {
  const V v = {corner(i), -3, float2x3(1, 2, 3, 4, 5, 6), 7, 8, true};
  return v;
}
float4 pixel(V v) : SV_Target { return float4(v.n, v.m[0][2], v.m[1][0], v.a[v.b]); })");
  expect_pixels(exit, [](float, float) { return Color{-3, 3, 4, 8}; });
}

TEST_F(Draw, TransformsByMatricesInEitherOrder) {
  // In both orders, the matrix moves the triangle right by half the target.
  const Exit exit =
      draw(R"(cbuffer C : register(b0) { float4x4 by_columns; row_major float4x4 by_rows; }
void vertex(uint i : SV_VertexID, out float4 p : SV_Position, out float4 moved : MOVED) {
  p = mul(by_columns, corner(i));
  moved = mul(float4(2, 3, 4, 1), by_rows);
}
float4 pixel(float4 p : SV_Position, float4 moved : MOVED) : SV_Target { return moved; })",
           {.buffers = "- {Name: C, Format: Float32, Data: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1,\n"
                       "    1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1]}",
            .sections = "DescriptorSets: [Resources: [{Name: C, Kind: ConstantBuffer, "
                        "VulkanBinding: {Binding: 0}}]]"});
  expect_pixels(exit, [](float x, float) { return x > 2 ? Color{3, 3, 4, 1} : kUntouched; });
}

TEST_F(Draw, FetchesVerticesBySemantic) {
  const std::string_view shaders = R"(
void vertex(float2 at : POSITION, float tone : TEXCOORD1, out float4 p : SV_Position, out float t : T) {
  p = float4(at, 0, 1);
  t = tone;
}
float4 pixel(float4 p : SV_Position, float t : T, bool is_front : SV_IsFrontFace) : SV_Target {
  return float4(t, is_front, 0, 0);
})";
  Scene scene{.buffers = "- {Name: V, Format: Float32, Stride: 16, Data: [0, -1, 1, 9,  0, -1, -3, 9,  8, 3, 1, 9]}",
              .bindings =
                  "VertexBuffer: V, VertexAttributes: [{Name: TexCoord1, Format: Float32, Channels: 1, Offset: 0},"
                  " {Name: POSITION0, Format: Float32, Channels: 2, Offset: 4}]"};
  expect_pixels(draw(shaders, scene), [](float x, float) { return Color{x, 1, 0, 0}; });
  scene.options = "-D TEXCOORD1=NORMAL";
  EXPECT_TRUE(ends(draw(shaders, scene), 2, "reads NORMAL0, which is not among the VertexAttributes"));
}

TEST_F(Draw, SamplesWithFilteringAndMips) {
  const Exit exit = shade(
      R"(Texture2D<float> t : register(t0);
SamplerState s : register(s1);
PIXEL { return float4(t.Sample(s, uv), t.Sample(s, uv * 4), t.SampleBias(s, uv, 2), t.Sample(s, uv, int2(1, 0))); })",
      {.buffers =
           "- {Name: T, Format: Float32, OutputProps: {Width: 2, Height: 2, MipLevels: 2}, Data: [0, 4, 0, 4, 9]}",
       .sections = "Samplers: [Name: S]\nDescriptorSets: [Resources: [{Name: T, Kind: Texture2D, VulkanBinding: "
                   "{Binding: 0}}, {Name: S, Kind: Sampler, VulkanBinding: {Binding: 1}}]]"});
  expect_pixels(exit, [](float x, float) {
    const auto ramp = [](float at) { return at < 1 ? 0 : at > 3 ? 4 : 2 * (at - 1); };
    return Color{ramp(x), 9, 9, ramp(x + 2)};
  });
}

TEST_F(Draw, TakesDerivatives) {
  const Exit exit = shade(R"(PIXEL {
  const float area = p.x * p.y;
  return float4(ddx_fine(area), ddy_fine(area), ddy_coarse(uv.y), fwidth(2 * p.x - 3 * p.y));
})");
  expect_pixels(exit, [](float x, float y) { return Color{y, x, 0.25, 5}; });
}

TEST_F(Draw, DiscardsButKeepsHelpersForDerivatives) {
  const Exit exit = shade(R"(void cut(float y) { clip(3 - y); }
PIXEL {
  if (p.x < 1) discard;
  cut(p.y);
  return ddx_fine(p.x * p.y);
})");
  expect_pixels(exit, [](float x, float y) { return x < 1 || y > 3 ? kUntouched : Color{y, y, y, y}; });
}

TEST_F(Draw, KeepsTheNearerSurface) {
  const Exit exit = draw(R"(void vertex(uint i : SV_VertexID, out float4 p : SV_Position, out uint n : N) {
  n = i / 3;
  p = corner(i, n == 0 ? 0.5 : i == 4 ? 1 : 0.25);
}
float4 pixel(float4 p : SV_Position, uint n : N) : SV_Target { return float4(n, p.z, 0, 0); })",
                         {.vertex_count = 6});
  expect_pixels(exit, [](float x, float) {
    const float slope = 0.25F + 0.75F * x / 8;
    return slope < 0.5 ? Color{1, slope, 0, 0} : Color{0, 0.5, 0, 0};
  });
}

TEST_F(Draw, TestsAndWritesAShadersDepth) {
  const Exit exit = shade(
      "float4 pixel(float4 p : SV_Position, out float z : SV_Depth) : SV_Target {\n"
      "  z = p.x / 4;\n  return 1;\n}",
      {.buffers = "- {Name: Z, Format: Depth32, OutputProps: {Width: 4, Height: 4}, FillValue: 0.5}",
       .bindings = "DepthTarget: Z",
       .options = "--save Z=z.bin"});
  expect_pixels(exit, [](float x, float) { return x < 2 ? Color{1, 1, 1, 1} : kUntouched; });
  const std::vector<float> depths = numbers<float>("z.bin");
  ASSERT_EQ(depths.size(), 16U);
  EXPECT_EQ(std::vector(depths.begin(), depths.begin() + 4), (std::vector<float>{0.125, 0.375, 0.5, 0.5}));
}

TEST_F(Draw, ExpandsAPointInAGeometryShader) {
  const Exit exit =
      draw(R"(struct Seed { float tone : T; };
struct V { float4 p : SV_Position; float tone : T; };
Seed vertex() { return (Seed)3; }
[maxvertexcount(3)] void expand(point Seed seed[1], inout TriangleStream<V> stream) {
  for (uint i = 0; i < 3; ++i) {
    const V v = {corner(i), seed[0].tone * corner_uv(i).y};
    stream.Append(v);
  }
}
float4 pixel(V v) : SV_Target { return float4(v.tone, 0, 0, 0); })",
           {.bindings = "Topology: PointList", .stages = "{Stage: Geometry, Entry: expand}, ", .vertex_count = 1});
  expect_pixels(exit, [](float, float y) { return Color{3 * y / 4, 0, 0, 0}; });
}

TEST_F(Draw, TessellatesAPatch) {
  const Exit exit = draw(R"(struct Point { float tone : T; };
struct Patch { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; float sum : SUM; };
struct V { float4 p : SV_Position; float4 color : C; };
Point vertex(uint i : SV_VertexID) { return (Point)(i + 1); }
Patch constants(InputPatch<Point, 2> points, const OutputPatch<Point, 2> made) {
  const Patch patch = {2, 2, 2, 2, 2, 2, points[0].tone + made[1].tone};
  return patch;
}
[domain("quad")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(2)]
[patchconstantfunc("constants")]
Point hull(InputPatch<Point, 2> points, uint i : SV_OutputControlPointID) { return (Point)(10 * points[i].tone); }
[domain("quad")] V domain(Patch patch, float2 uv : SV_DomainLocation, const OutputPatch<Point, 2> points) {
  const V v = {float4(uv * 2 - 1, 0, 1), lerp(points[0].tone, points[1].tone, uv.x), patch.sum, 0, 0};
  return v;
}
float4 pixel(V v) : SV_Target { return v.color; })",
                         {.bindings = "Topology: PatchList, PatchControlPoints: 2",
                          .stages = "{Stage: Hull, Entry: hull}, {Stage: Domain, Entry: domain}, ",
                          .vertex_count = 2});
  expect_pixels(exit, [](float x, float) { return Color{10 + 10 * x / 4, 21, 0, 0}; });
}

TEST_F(Draw, TakesAFileForEachStageAndNeedsVulkan) {
  shade("PIXEL { return 0; }");
  write("other.hlsl", "float4 pixel() : SV_Target { return 2; }");
  ASSERT_TRUE(ends(sheen("-T vs_6_0 -E vertex s.hlsl -spirv -Fo v.spv"), 0));
  expect_pixels(sheen("run p.yaml v.spv other.hlsl --device vulkan --save Target=target.bin"), [](float, float) {
    return Color{2, 2, 2, 2};
  });
  EXPECT_TRUE(ends(sheen("run p.yaml other.hlsl v.spv --device vulkan"), 2, "vertex"));
  EXPECT_TRUE(ends(sheen("run p.yaml s.hlsl"), 2, "a draw needs --device vulkan"));
}

}  // namespace
}  // namespace sheen::test
