// The command line, its statuses, and the rules of Results.
#include "tests/run/program.h"

namespace sheen::test {
namespace {

constexpr std::string_view kSquares = R"(Buffers:
  - {Name: Out, Format: Int32, Stride: 4, FillSize: 16}
  - {Name: Squares, Format: Int32, Data: [0, 1, 4, 9]}
DescriptorSets:
  - Resources: [{Name: Out, Kind: RWStructuredBuffer, DirectXBinding: {Register: 0, Space: 0}}]
Results:
  - {Result: Values, Rule: BufferExact, Actual: Out, Expected: Squares}
)";

constexpr std::string_view kSquarer = R"(RWStructuredBuffer<int> results : register(u0);
#ifndef BIAS
#define BIAS 0
#endif
[numthreads(4, 1, 1)] void main(int i : SV_DispatchThreadID) { results[i] = i * i + (i == 2 ? BIAS : 0); }
)";

constexpr std::string_view kIdle = "[numthreads(1, 1, 1)] void main() {}";

class Command : public Program {
 protected:
  Exit compare(std::string_view format_name, std::string_view actual, std::string_view expected,
               std::string_view rule) const {
    return dispatch(format("Buffers: [{{Name: A, Format: {0}, Data: [{1}]}}, {{Name: E, Format: {0}, Data: [{2}]}}]\n"
                           "Results: [{{Result: R, Actual: A, Expected: E, Rule: {3}}}]\n",
                           format_name, actual, expected, rule),
                    kIdle);
  }
};

TEST_F(Command, IsSilentWhenEveryResultHolds) {
  const Exit exit = dispatch(kSquares, kSquarer);
  EXPECT_EQ(exit.status, 0);
  EXPECT_EQ(exit.output + exit.messages, "");
}

TEST_F(Command, ShowsAWrongValueAndStillSaves) {
  EXPECT_TRUE(ends(dispatch(kSquares, kSquarer, "-D BIAS=-7 --save Out=out.bin"), 1,
                   "p.yaml:8:14: error: 'Values' does not hold at Out[2]: expected 4, actual -3"));
  EXPECT_EQ(numbers<int32_t>("out.bin"), (std::vector{0, 1, -3, 9}));
}

TEST_F(Command, TakesTheShaderAmongTheOptionsOrCompiled) {
  dispatch(kSquares, kSquarer);
  EXPECT_TRUE(ends(sheen("run --device=cpu p.yaml -T cs_6_0 s.hlsl"), 0));
  EXPECT_TRUE(ends(sheen("run p.yaml /dev/stdin <<END\n$(cat s.hlsl)\nEND\ntest $? = 0"), 0));
  ASSERT_TRUE(ends(sheen("-T cs_6_0 s.hlsl -Fo s.dxil"), 0));
  ASSERT_TRUE(ends(sheen("-T cs_6_0 s.hlsl -spirv -Fo s.spv"), 0));
  EXPECT_TRUE(ends(sheen("run p.yaml s.dxil"), 0));
  EXPECT_TRUE(ends(sheen("run p.yaml s.spv --device vulkan"), 0));
  EXPECT_TRUE(ends(sheen("run p.yaml s.spv"), 2, "is SPIR-V, which needs --device vulkan"));
  EXPECT_TRUE(ends(sheen("run p.yaml s.dxil --device vulkan"), 2, "is DXIL, which needs --device cpu"));

  const std::string module = read("s.spv");
  write("s.spv", module.substr(0, module.size() - 8));
  EXPECT_TRUE(ends(sheen("run p.yaml s.spv --device vulkan"), 2, "the SPIR-V of 's.spv' is not valid"));
}

TEST_F(Command, RefusesBadArguments) {
  dispatch(kSquares, kSquarer);
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"", "expected a pipeline file first"},
      {"p.yaml", "no input file"},
      {"gone.yaml s.hlsl", "cannot read 'gone.yaml'"},
      {"p.yaml s.hlsl s.hlsl", "1 stage(s), but 2 shaders"},
      {"p.yaml s.hlsl --device metal", "--device cannot take 'metal'"},
      {"p.yaml s.hlsl --timeout 0", "--timeout cannot take '0'"},
      {"p.yaml s.hlsl --timeout", "expected --timeout SECONDS"},
      {"p.yaml s.hlsl --save Nothing=a.bin", "no such buffer"},
      {"p.yaml s.hlsl --save Out=p.yaml", "it is one of the source files"},
      {"p.yaml s.hlsl --save Out=s.hlsl", "it is one of the source files"},
      {"p.yaml s.hlsl -T ps_6_0", "-T names a pixel shader"},
      {"p.yaml s.hlsl -Fo a.dxil", "writes none of the compiler's outputs"},
      {"p.yaml s.hlsl -D BIAS=x", "s.hlsl:5:"},
  };
  for (const auto& [arguments, message] : cases) EXPECT_TRUE(ends(sheen(format("run {}", arguments)), 2, message));
}

TEST_F(Command, PrintsWhatTheShaderDoesAtTheChosenWaveSize) {
  const std::string_view shader = R"([numthreads(2, 1, 1)]
void main(uint i : SV_GroupIndex) { printf("thread %u of %u\n", i, WaveGetLaneCount()); })";
  EXPECT_EQ(dispatch("", shader, "--wave-size 8").output, "thread 0 of 8\nthread 1 of 8\n");
}

TEST_F(Command, SaysThatVulkanDoesNotPrint) {
  EXPECT_TRUE(ends(dispatch("", R"([numthreads(1, 1, 1)] void main() { printf("%d", 1); })", "--device vulkan"), 0,
                   "printf shows only with --device cpu"));
  EXPECT_TRUE(ends(dispatch("", R"([numthreads(1, 1, 1)] void main() { printf("%v2u%% %d", uint2(1, 2)); })"), 0,
                   "s.hlsl:1:37: warning: the format takes 3 number(s), but printf is given 2"));
}

TEST_F(Command, NamesBlanksThatYamlDoesNotTake) {
  EXPECT_TRUE(ends(run("Shaders:\n\t- Stage: Compute\n", kIdle), 2, "p.yaml:2:1: error: YAML is indented with spaces"));
  EXPECT_TRUE(
      ends(run("Shaders:\n- Stage:\u00a0Compute\n  Entry: main\n", kIdle), 2, "p.yaml:2:9: error: YAML needs a plain"));
}

TEST_F(Command, WarnsOfAHalfThatLooksLikeItsValue) {
  EXPECT_TRUE(ends(compare("Float16", "2", "0x2", "BufferExact"), 0, "'2' gives the bits; write '2.0'"));
  EXPECT_EQ(compare("Float16", "0, 15360, 0x1", "0.0, 1.0, 0x1", "BufferExact").messages, "");
}

TEST_F(Command, ShowsEachSideOfAResultInItsOwnFormat) {
  const std::string buffers = "Buffers: [{Name: A, Format: Float32, Data: [1]}, {Name: E, Format: Int32, Data: [1]}]\n";
  EXPECT_TRUE(ends(dispatch(buffers + "Results: [{Result: R, Rule: BufferExact, Actual: A, Expected: E}]", kIdle), 1,
                   "expected 1, actual 1 (0x3f800000)"));
  EXPECT_TRUE(ends(dispatch(buffers + "Results: [{Result: R, Rule: BufferExact, Actual: A, Expected: A}]", kIdle), 2,
                   "a buffer always equals itself"));
}

TEST_F(Command, NoticesUnpaddedConstantsAndASamplerThatCannotCompare) {
  constexpr std::string_view kSections = R"(Buffers: [{Name: A, Format: Float32, Data: [1, 2], OutputProps: {Width: 2}}]
Samplers: [{Name: S}]
DescriptorSets:
- Resources:
  - {Name: A, Kind: ConstantBuffer, DirectXBinding: {Register: 0}}
  - {Name: A, Kind: Texture2D, DirectXBinding: {Register: 0}}
  - {Name: S, Kind: Sampler, DirectXBinding: {Register: 0}}
)";
  const auto print = [&](std::string_view globals, std::string_view value) {
    return dispatch(kSections,
                    format(R"({} [numthreads(1, 1, 1)] void main() {{ printf("%g", {}); }})", globals, value));
  };
  EXPECT_EQ(print("float2 a;", "a[1]").messages, "");
  EXPECT_TRUE(ends(print("float a[2];", "a[1]"), 0, "'A' has 8 bytes, but the shader's constants take 20"));
  EXPECT_TRUE(ends(print("Texture2D<float> t; SamplerComparisonState s;", "t.SampleCmpLevelZero(s, 0, 0)"), 2,
                   "'S' needs the Kind SamplerComparison"));
}

TEST_F(Command, RefusesADispatchThatNeedsTooMuchMemory) {
  std::string buffers = "Buffers:\n";
  for (int i = 0; i < 9; ++i) buffers += format("- {{Name: B{}, Format: UInt32, FillSize: {}}}\n", i, 1 << 30);
  EXPECT_TRUE(ends(dispatch(buffers, kSquarer), 2, "p.yaml:11:3: error: 'B8' brings the buffers to more than"));
  EXPECT_TRUE(ends(dispatch("Buffers: [{Name: B, Format: UInt32, FillSize: 65536, ArraySize: 65536}]", kSquarer), 2,
                   ": error: 'B' takes more than 1073741824 bytes"));
  const auto with = [&](std::string_view array) {
    return dispatch(kSquares, format("{}\nRWStructuredBuffer<uint> o; [numthreads(64, 1, 1)] void main() {{ "
                                     "a[o[0]] = 1; o[1] = a[o[2]]; }}",
                                     array));
  };
  EXPECT_TRUE(ends(with("groupshared double a[1 << 26];"), 2, "s.hlsl:1:20: error: 'a' is too large for a kernel"));
  EXPECT_TRUE(ends(with("static uint a[1 << 21];"), 2, ": error: a group's threads need more than 256 MB"));
}

TEST_F(Command, StopsAShaderThatNeverEnds) {
  const std::string_view shader = R"(RWStructuredBuffer<int> results : register(u0);
[numthreads(1, 1, 1)] void main() { while (results[0] == 0) ++results[1]; })";
  EXPECT_TRUE(ends(dispatch(kSquares, shader, "--timeout 0.05"), 2, "still running after 0.05 s"));
}

TEST_F(Command, ComparesExactlyByBits) {
  EXPECT_TRUE(ends(compare("Float32", "0.0", "-0.0", "BufferExact"), 1, "expected -0"));
  EXPECT_TRUE(ends(compare("Hex16", "1, 2", "1, 0xff", "BufferExact"), 1, "A[1]: expected 0x00ff, actual 0x0002"));
  EXPECT_TRUE(ends(compare("UInt32", "1", "1, 2", "BufferExact"), 1, "'A' has 4 bytes, but 'E' has 8 bytes"));
  EXPECT_TRUE(ends(compare("Float16", "1.0, 0x7c00, -2.5, 15360", "0x3c00, .inf, 0xc100, 1e0", "BufferExact"), 0));
  EXPECT_TRUE(ends(compare("Int64", "-9223372036854775808", "0x8000000000000000", "BufferExact"), 0));
}

TEST_F(Command, ComparesWithinUlps) {
  EXPECT_TRUE(ends(compare("Float32", "1, nan, 0", "0x1.000004p0, -nan, -0.0", "BufferFloatULP, ULPT: 2"), 0));
  EXPECT_TRUE(ends(compare("Float32", "1", "0x1.000006p0", "BufferFloatULP, ULPT: 2"), 1));
  EXPECT_TRUE(ends(compare("Float64", "1", "-1", "BufferFloatULP, ULPT: 2"), 1));
  EXPECT_TRUE(ends(compare("Float16", "0x7c00", "0x7c01", "BufferFloatULP, ULPT: 2"), 1));
  EXPECT_TRUE(ends(compare("Float32", "0", "1e-40", "BufferFloatULP, ULPT: 0"), 0));
  EXPECT_TRUE(ends(compare("Float32", "0", "1e-40", "BufferFloatULP, ULPT: 0, DenormMode: Preserve"), 1));
  EXPECT_TRUE(ends(compare("Float32", "1e-7", "-1e-7", "BufferFloatULP, ULPT: 0, ZeroTolerance: 1e-6"), 0));
}

TEST_F(Command, ComparesWithinEpsilon) {
  EXPECT_TRUE(ends(compare("Float32", "1, inf", "1.2, inf", "BufferFloatEpsilon, Epsilon: 0.25"), 0));
  EXPECT_TRUE(ends(compare("Float32", "1", "1.25", "BufferFloatEpsilon, Epsilon: 0.25"), 1));
  EXPECT_TRUE(ends(compare("Float32", "nan", "1", "BufferFloatEpsilon, Epsilon: 1e30"), 1));
}

TEST_F(Command, LocatesMistakesInThePipeline) {
  const std::string bound = "Buffers: [{Name: A, Format: Int32, FillSize: 8}]\nDescriptorSets:\n- Resources:\n";
  const std::pair<std::string, std::string_view> cases[] = {
      {"Bufers: []", "p.yaml:2:1: error: unknown key 'Bufers'; expected Shaders, Buffers,"},
      {"Buffers: []\nBuffers: []", "p.yaml:3:1: error: 'Buffers' is given twice"},
      {"Buffers: [\n", "this is not YAML"},
      {"---\nResults: []", "p.yaml:3:1: error: a pipeline is one YAML document"},
      {"Buffers:\n- Name: A\n  Format:\n  Data: [1]", "p.yaml:4:3: error: expected a word or a number in 'Format'"},
      {"Buffers:\n- {Name: A, Format: Float}", "p.yaml:3:21: error: unknown Format 'Float'; expected Hex8,"},
      {"Buffers:\n- {Name: A, Data: [1]}", "p.yaml:3:3: error: the key 'Format' is missing"},
      {"Buffers:\n- {Name: A, Format: Int16, Data: [1,\n  32768]}", "p.yaml:4:3: error: '32768' is not a value"},
      {"Buffers:\n- {Name: A, Format: Int32, Data: [1 2]}", "'1 2' is not a value of the format Int32"},
      {"Buffers:\n- {Name: A, Format: Float32, Data: [1e39]}", "'1e39' is not a value"},
      {"Buffers:\n- {Name: A, Format: Int32, Data: [1], OutputProps: {Width: 2}}", "its OutputProps need 8"},
      {"Buffers:\n- {Name: A, Format: Int32, ArraySize: 2, Data: [[1], [1, 2]]}", "must all be of one size"},
      {"Results: [{Result: R, Rule: BufferExact, Actual: X, Expected: X}]", "there is no buffer named 'X'"},
      {bound + "  - {Name: A, Kind: Buffer}", "p.yaml:5:5: error: 'A' needs a DirectXBinding"},
      {bound + "  - {Name: A, Kind: Texture2D, HeapIndex: 0}", "'A' cannot be a Texture2D: it has no OutputProps"},
  };
  for (const auto& [sections, message] : cases) EXPECT_TRUE(ends(dispatch(sections, kIdle), 2, message));
}

TEST_F(Command, LocatesMistakesInAFileFromWindows) {
  EXPECT_TRUE(ends(run("\xef\xbb\xbfShaders:\r\n  # caf\xc3\xa9\r\n  - Stage: Compute\r\n    Entri: main\r\n", kIdle),
                   2, "p.yaml:4:5: error: unknown key 'Entri'"));
}

}  // namespace
}  // namespace sheen::test
