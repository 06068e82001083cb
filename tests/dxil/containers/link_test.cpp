#include "sheen/link.h"

#include <gtest/gtest.h>

#include "sheen/reflect.h"
#include "sheen/validate.h"
#include "tests/dxil/read/shaders.h"
#include "tests/kernel/shader.h"

namespace sheen::test {
namespace {

constexpr std::string_view kCommon = R"(
  struct Pair { uint low; uint high; };
  RWStructuredBuffer<uint> output;
  uint mix(uint seed, inout Pair pair);
  uint bias();
)";
constexpr std::string_view kCaller = R"(
  [shader("compute")] [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
    Pair pair = {i, 10};
    output[i] = mix(i, pair) + mix(1, pair) * 100 + pair.high * 10000;
  })";
constexpr std::string_view kCallee = R"(
  static uint calls = 2;
  export uint mix(uint seed, inout Pair pair) {
    pair.high += seed;
    output[4 + pair.low] = ++calls;
    return seed + pair.low;
  })";
constexpr std::string_view kConstants = R"(
  cbuffer Settings { uint idle; uint offset; };
  export uint bias() { return offset; }
  export uint spare() { return idle; })";

std::string library_of(std::string_view source) {
  return container_of(std::string(kCommon).append(source), {"-T", "lib_6_3"});
}

CompileResult linked(std::vector<std::string_view> sources, std::vector<std::string_view> arguments) {
  const std::string first = library_of(sources[0]);
  const std::string second = library_of(sources[1]);
  const LinkInput inputs[] = {{"first", first}, {"second", second}};
  arguments.emplace_back("--verify-ir");
  return link(inputs, arguments);
}

TEST(Linker, MakesAShaderThatGivesTheRightValues) {
  const CompileResult result = linked({kCaller, kCallee}, {"-T", "cs_6_6"});
  ASSERT_TRUE(result.succeeded) << result.diagnostics;
  EXPECT_EQ(validate(result.object).diagnostics, "");
  testing::Words output(8);
  testing::Shader(result.object).run({testing::view(output)});
  EXPECT_EQ(output, (testing::Words{110100, 120202, 130304, 140406, 4, 4, 4, 4}));
}

TEST(Linker, LaysOutGroupsharedMemoryAlikeInEachLibrary) {
  const CompileResult result = linked({R"(
    groupshared struct Nest { Pair pair; uint2 both; } common;
    [shader("compute")] [numthreads(1, 1, 1)] void main() {
      common.pair.low = 1;
      common.pair.high = 2;
      common.both = uint2(3, 4);
      output[0] = bias();
    })",
                                       R"(
    groupshared struct Nest { Pair pair; uint2 both; } common;
    export uint bias() { return 100 * common.both[common.pair.low] + 10 * common.pair.high + common.pair.low; })"},
                                      {"-T", "cs_6_6"});
  ASSERT_TRUE(result.succeeded) << result.diagnostics;
  testing::Words output(1);
  testing::Shader(result.object).run({testing::view(output)});
  EXPECT_EQ(output[0], 421);
}

TEST(Linker, RefusesGroupsharedMemoryThatIsLaidOutInTwoWays) {
  const std::string caller = R"(
    groupshared uint2 common[2];
    [shader("compute")] [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) { common[i] = i; output[i] = bias(); })";
  const std::string body = "export uint bias() { return common[1].y; }";
  const std::string other_type = "groupshared int2 common[2];" + body;
  EXPECT_TRUE(linked({caller, other_type}, {"-T", "lib_6_3"}).succeeded);  // That is another variable.

  // As DXC names an array of vectors.
  MemoryFiles files;
  files.add("callee.hlsl", "groupshared uint2 common[2];" + body);
  std::string text = compile(std::vector<std::string_view>{"-T", "lib_6_3", "--emit-ir", "callee.hlsl"}, files).text;
  text.insert(text.find('"', text.find("?common@@3")), ".v.1dim");
  files.add("callee.ir", text);
  const std::string first = library_of(caller);
  const CompileResult second = compile(std::vector<std::string_view>{"callee.ir"}, files);
  ASSERT_TRUE(second.succeeded) << second.diagnostics;
  const LinkInput inputs[] = {{"first", first}, {"second", second.object}};
  EXPECT_NE(link(inputs, std::vector<std::string_view>{"-T", "cs_6_0"}).diagnostics.find("lays 'common' out"),
            std::string::npos);
}

TEST(Linker, SharesGroupsharedMemoryUnlessItIsStatic) {
  const CompileResult result = linked({R"(
    groupshared uint common[2]; static groupshared uint own[2];
    [shader("compute")] [numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) {
      common[i] = 1; own[i] = 2; output[0] = bias(); output[1] = own[i];
    })",
                                       R"(
    groupshared uint common[2]; static groupshared uint own[2];
    export uint bias() { own[0] = 7; return common[0] + own[0]; })"},
                                      {"-T", "cs_6_0"});
  ASSERT_TRUE(result.succeeded) << result.diagnostics;
  testing::Words output(2);
  testing::Shader(result.object).run({testing::view(output)});
  EXPECT_EQ(output, (testing::Words{8, 2}));
}

TEST(Linker, KeepsTheMembersOfBuffersAndMarksTheUsedOnes) {
  const CompileResult result = linked({R"([shader("pixel")] uint shade() : SV_Target { return bias(); })", kConstants},
                                      {"-T", "ps_6_0", "-E", "shade"});
  const reflection::Module module = reflect(result.object).module;
  ASSERT_EQ(module.resources.size(), 1U) << result.diagnostics;
  EXPECT_EQ(module.resources[0].slot, 0U);
  EXPECT_FALSE(module.resources[0].members.at(0).is_used);
  EXPECT_EQ(module.resources[0].members.at(1).name, "offset");
  EXPECT_TRUE(module.resources[0].members.at(1).is_used);
}

TEST(Linker, MakesALibraryOfTheChosenExports) {
  const CompileResult result = linked({kCaller, kConstants}, {"-T", "lib_6_6", "-exports", "main;one,two=bias"});
  EXPECT_EQ(result.diagnostics + validate(result.object).diagnostics, "");
  std::string names;
  for (const reflection::EntryPoint& entry : reflect(result.object).module.entry_points) names += entry.name + ' ';
  EXPECT_EQ(names, "main one two ");
}

TEST(Linker, NamesWhatIsMissingOrInConflict) {
  EXPECT_EQ(linked({kCaller, kConstants}, {"-T", "cs_6_0"}).diagnostics,
            "error: 'first' calls 'mix', which no library defines\n");
  EXPECT_EQ(linked({kCallee, kCallee}, {"-T", "lib_6_3"}).diagnostics,
            "error: 'mix' is defined in both 'first' and 'second'\n");
  EXPECT_EQ(linked({kCaller, kCallee}, {"-T", "ps_6_0"}).diagnostics,
            "error: 'main' is a compute shader, but the profile is for a pixel shader\n");
  EXPECT_EQ(linked({kCaller, kConstants}, {"-T", "lib_6_3", "-exports", "mian"}).diagnostics,
            "error: no library defines the export 'mian'\n");
  EXPECT_EQ(linked({"cbuffer Settings { uint offset, idle; }; export uint other() { return idle; }", kConstants},
                   {"-T", "lib_6_3"})
                .diagnostics,
            "error: 'first' and 'second' declare the resource 'Settings' differently\n");
}

}  // namespace
}  // namespace sheen::test
