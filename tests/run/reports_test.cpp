// The reports of `sheen run`, which must be the same on both devices.
#include <filesystem>

#include "tests/run/program.h"

namespace sheen::test {
namespace {

constexpr std::string_view kFourResults =
    "Buffers: [{Name: Out, Format: Int32, FillSize: 16}]\n"
    "DescriptorSets: [Resources: [{Name: Out, Kind: RWStructuredBuffer, DirectXBinding: {Register: 0, Space: 0}}]]";

class Reported : public Program, public ::testing::WithParamInterface<const char*> {
 protected:
  Exit report(std::string_view shader, std::string_view options, std::string_view sections = kFourResults) const {
    return dispatch(sections, shader, format("--device {} {}", GetParam(), options));
  }
};
INSTANTIATE_TEST_SUITE_P(Devices, Reported, ::testing::Values("cpu", "vulkan"));

constexpr std::string_view kCountingDown = R"(RWStructuredBuffer<int> results : register(u0);
struct Pair { int2 sum; bool is_odd; };
void lower(inout int n) { n -= 2; }
[numthreads(4, 1, 1)] void main(int id : SV_DispatchThreadID) {
  Pair pair = {0, 0, id % 2};
  for (int n = id; n > 0;) {
    lower(n);
    pair.sum.y += n;
  }
  if (id > 9)  // </td><script>alert("&")</script>
    return;
  results[id] = pair.sum.y;
})";

TEST_P(Reported, TracesALoop) {
  const Exit exit = report(kCountingDown, "--trace 3,0,0 --save Out=out.bin");
  EXPECT_TRUE(ends(exit, 0));
  EXPECT_EQ(exit.output, R"(Trace of thread 3,0,0:
  s.hlsl:4   [numthreads(4, 1, 1)] void main(int id : SV_DispatchThreadID) {  id = 3
  s.hlsl:5   Pair pair = {0, 0, id % 2};                                      pair = {sum: (0, 0), is_odd: true}
  s.hlsl:6   for (int n = id; n > 0;) {                                       n = 3
  s.hlsl:7   lower(n);
  s.hlsl:3   | void lower(inout int n) { n -= 2; }                            n = 1
  s.hlsl:8   pair.sum.y += n;                                                 pair.sum.y = 1
  s.hlsl:6   for (int n = id; n > 0;) {
  s.hlsl:7   lower(n);
  s.hlsl:3   | void lower(inout int n) { n -= 2; }                            n = -1
  s.hlsl:8   pair.sum.y += n;                                                 pair.sum.y = 0
  s.hlsl:6   for (int n = id; n > 0;) {
  s.hlsl:10  if (id > 9)  // </td><script>alert("&")</script>
  s.hlsl:12  results[id] = pair.sum.y;                                        results[3] = 0
)");
  EXPECT_EQ(numbers<int32_t>("out.bin"), (std::vector{0, -1, 0, 0}));
}

TEST_P(Reported, SaysWhenATraceIsNotWhole) {
  const Exit cut = report(kCountingDown, "--trace 3 --trace-size 64");
  EXPECT_TRUE(ends(cut, 0, "warning: the trace filled its 64 bytes"));
  EXPECT_TRUE(cut.output.ends_with("n = 3\nThe trace is truncated here.\n")) << cut.output;
  EXPECT_TRUE(ends(report(kCountingDown, "--trace 3,1"), 0, "did not run for thread 3,1,0"));
}

TEST_P(Reported, ListsAccessesAndThoseOutOfRange) {
  const Exit exit = report(R"(RWStructuredBuffer<int> results : register(u0);
ByteAddressBuffer inputs[3] : register(t1);
Texture2D<int> picture : register(t4);
Texture2D<int> unused : register(t5);
[numthreads(4, 1, 1)] void main(int id : SV_DispatchThreadID) {
  int sum = picture[int2(id - 1, 0)];
  for (int i = 0; i < 3; i += 2) sum += inputs[i].Load2(4 * i).y;
  results[id + 2] = sum;
})",
                           "--access", R"(Buffers:
- {Name: Out, Format: Int32, FillSize: 16}
- {Name: In, Format: Int32, FillSize: 12, ArraySize: 3}
- {Name: Picture, Format: Int32, Channels: 1, OutputProps: {Width: 2, Height: 1}}
DescriptorSets:
- Resources:
  - {Name: Out, Kind: RWStructuredBuffer, DirectXBinding: {Register: 0, Space: 0}}
  - {Name: In, Kind: ByteAddressBuffer, DirectXBinding: {Register: 1, Space: 0}}
  - {Name: Picture, Kind: Texture2D, DirectXBinding: {Register: 4, Space: 0}})");
  EXPECT_TRUE(ends(exit, 0));
  EXPECT_EQ(exit.output, R"(Accesses:
  resource   reads  writes  counter
  results        -       4        -
  inputs[0]      4       -        -
  inputs[2]      4       -        -
  picture        4       -        -
Not accessed: unused
Out of range:
  s.hlsl:6: 2 reads of picture at x as far as -1 and 2, but the width is 2
    int sum = picture[int2(id - 1, 0)];
  s.hlsl:7: 4 reads of inputs at offset 8, but the size is 12
    for (int i = 0; i < 3; i += 2) sum += inputs[i].Load2(4 * i).y;
  s.hlsl:8: 2 writes of results at index 4 to 5, but the length is 4
    results[id + 2] = sum;
)");
}

TEST_P(Reported, WritesCoverage) {
  EXPECT_EQ(report(kCountingDown, "--coverage out.info").output, "8 of 9 lines ran.\n");
  EXPECT_EQ(read("out.info"),
            "TN:\nSF:s.hlsl\nFN:3,lower\nFN:4,main\nFNDA:4,lower\nFNDA:4,main\nFNF:2\nFNH:2\n"
            "BRDA:6,0,0,4\nBRDA:6,0,1,4\nBRDA:10,0,0,0\nBRDA:10,0,1,4\nBRF:4\nBRH:3\n"
            "DA:3,4\nDA:4,4\nDA:5,4\nDA:6,8\nDA:7,4\nDA:8,4\nDA:10,4\nDA:11,0\nDA:12,4\nLF:9\nLH:8\nend_of_record\n");
}

TEST_P(Reported, KeepsAFileNameOnItsLineOfCoverage) {
  write("p.yaml", format("{}{}", kCompute, kFourResults));
  write("a\nDA:1,1.hlsl", kCountingDown);
  EXPECT_TRUE(ends(sheen(format("run p.yaml 'a\nDA:1,1.hlsl' --device {} --coverage out.info", GetParam())), 0));
  EXPECT_TRUE(read("out.info").starts_with("TN:\nSF:a?DA:1,1.hlsl\nFN:")) << read("out.info");
}

TEST_P(Reported, KeepsShaderTextAsTextInAProfile) {
  EXPECT_TRUE(ends(report(kCountingDown, "--profile out.html"), 0));
  const std::string page = read("out.html");
  EXPECT_EQ(page.find("<script"), std::string::npos);
  EXPECT_NE(page.find("// &#60;/td&#62;&#60;script&#62;alert(&#34;&#38;&#34;)"), std::string::npos);
  EXPECT_NE(page.find("<td>never<td><td>    return;"), std::string::npos);
}

using Reports = Program;

TEST_F(Reports, CountActiveLanes) {
  // Three lanes enter the loop, and one goes round again.
  const Exit exit = dispatch(kFourResults, kCountingDown, "--profile out.html --wave-size 4");
  EXPECT_NE(exit.output.find("4    50%  s.hlsl:8"), std::string::npos) << exit.output;
}

TEST_F(Reports, CheckArraysAndHeaps) {
  const Exit exit = dispatch(
      "Buffers: [{Name: Out, Format: Int32, FillSize: 16}]\n"
      "DescriptorSets: [Resources: [{Name: Out, Kind: RWStructuredBuffer, HeapIndex: 1}]]",
      R"(groupshared int tile[3];
[numthreads(4, 1, 1)] void main(int id : SV_DispatchThreadID) {
  RWStructuredBuffer<int> results = ResourceDescriptorHeap[NonUniformResourceIndex(id == 0 ? 7 : 1)];
  results[id] = tile[id];
})",
      "--access");
  for (const std::string_view part :
       {"ResourceDescriptorHeap[1]      -       3", "1 read of tile at index 3, but the length is 3",
        "1 write of ResourceDescriptorHeap at descriptor 7, but nothing is bound there"}) {
    EXPECT_NE(exit.output.find(part), std::string::npos) << exit.output;
  }
}

TEST_F(Reports, FollowADraw) {
  const Exit exit =
      run("Shaders: [{Stage: Vertex, Entry: vertex}, {Stage: Pixel, Entry: pixel}]\n"
          "Buffers: [{Name: T, Format: Float32, Channels: 4, OutputProps: {Width: 4, Height: 1}}]\n"
          "Bindings: {RenderTarget: T}\nDispatchParameters: {VertexCount: 6}",
          R"(float4 vertex(uint i : SV_VertexID) : SV_Position {
  return float4(i % 3 == 0 ? -9 : 0.5 - i / 3 * 0.5, i % 3 == 0 ? 0 : i % 3 == 1 ? 9 : -9, 0.5, 1);
}
float4 pixel(uint triangle_id : SV_PrimitiveID) : SV_Target {
  return triangle_id;
})",
          "--device vulkan -force_early_z --trace 1,0 --coverage out.info --overdraw out.png");
  EXPECT_TRUE(ends(exit, 0));
  for (const std::string_view part : {"Trace of pixel 1,0, fragment 2 of 2:", "returns (0, 0, 0, 0)",
                                      "returns (1, 1, 1, 1)", "5 hits on 3 pixels, and at most 2, first at 0,0."}) {
    EXPECT_NE(exit.output.find(part), std::string::npos) << exit.output;
  }
  EXPECT_NE(read("out.info").find("DA:2,6\nDA:4,5\nDA:5,5\n"), std::string::npos) << read("out.info");

  EXPECT_TRUE(ends(dispatch("Buffers: [{Name: P, Format: UNorm8, Channels: 4, File: out.png}]",
                            "[numthreads(1, 1, 1)] void main() {}", "--save P=p.bin"),
                   0));
  EXPECT_EQ(numbers<uint32_t>("p.bin"), (std::vector{0xff96287aU, 0xff96287aU, 0xff782c20U, 0xff000000U}));
}

TEST_F(Reports, RefuseWhatTheyCannotShow) {
  EXPECT_TRUE(ends(dispatch(kFourResults, kCountingDown, "--overdraw o.png"), 2, "needs a draw with a pixel shader"));
  EXPECT_TRUE(ends(dispatch(kFourResults, kCountingDown, "--trace 1,2,3,4"), 2, "cannot take '1,2,3,4'"));
  EXPECT_TRUE(ends(dispatch(kFourResults, kCountingDown, "--profile --access"), 2, "cannot take '--access'"));
  EXPECT_TRUE(ends(dispatch(kFourResults, kCountingDown, "--coverage s.hlsl"), 2));
  EXPECT_EQ(read("s.hlsl"), kCountingDown);
  EXPECT_TRUE(ends(sheen("s.hlsl -T cs_6_0 -Fo s.dxil"), 0));
  EXPECT_TRUE(ends(sheen("run p.yaml s.dxil --trace 0"), 2, "--trace speaks of source lines"));
  EXPECT_TRUE(sheen("run p.yaml s.dxil --access").output.ends_with("4        -\nNothing was out of range.\n"));
  EXPECT_TRUE(ends(sheen("s.hlsl -T cs_6_0 -spirv -Fo s.spv"), 0));
  EXPECT_TRUE(ends(sheen("run p.yaml s.spv --device vulkan --access"), 2, "a report needs its HLSL"));
}

// Each `$ sheen` line of the guide is followed by what it prints.
TEST_F(Reports, AreAsTheGuideShows) {
  std::filesystem::copy(SHEEN_SOURCE_DIR "/examples/debugging", path(""));
  std::filesystem::copy(SHEEN_SOURCE_DIR "/docs/debugging.md", path(""));
  const std::string guide = read("debugging.md");
  constexpr std::string_view kPrompt = "```console\n$ sheen ";
  size_t commands = 0;
  for (size_t at = guide.find(kPrompt); at != std::string::npos; at = guide.find(kPrompt, at), ++commands) {
    at += kPrompt.size();
    const size_t end = guide.find('\n', at) + 1;
    const Exit exit = sheen(guide.substr(at, end - 1 - at));
    const std::string shown = guide.substr(end, guide.find("```", end) - end);
    const size_t cut = shown.find("  ...\n");
    EXPECT_EQ((exit.output + exit.messages).substr(0, cut), shown.substr(0, cut));
  }
  EXPECT_GE(commands, 5U);
}

}  // namespace
}  // namespace sheen::test
