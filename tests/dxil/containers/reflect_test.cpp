#include "sheen/reflect.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/dxil/read/shaders.h"

namespace sheen::test {
namespace {

constexpr std::string_view kLitShader = R"(
  struct Light { float3 color; row_major float2x3 cone; };
  cbuffer Frame : register(b2, space1) { float4 idle; Light lights[2]; uint count; };
  Texture2DArray<float2> maps[3] : register(t4);
  SamplerState linear_sampler : register(s0);
  RWStructuredBuffer<Light> seen : register(u1);
  float4 main(float4 position : SV_Position, float3 uv : TEXCOORD2) : SV_Target1 {
    seen[seen.IncrementCounter()].color = lights[count].color;
    return maps[1].Sample(linear_sampler, uv.xzz).xyxy * position.w;
  })";

reflection::Module reflected(std::string_view bytes) {
  const ReflectResult result = reflect(bytes);
  EXPECT_TRUE(result.succeeded) << result.diagnostics;
  return result.module;
}

reflection::Resource resource_named(const reflection::Module& module, std::string_view name) {
  return module.resources.at(std::ranges::find(module.resources, name, &reflection::Resource::name) -
                             module.resources.begin());
}

TEST(Reflection, SaysTheSameOfBothTargets) {
  for (const std::string_view target : {"-Zpc", "-spirv"}) {
    SCOPED_TRACE(target);
    const reflection::Module module = reflected(container_of(kLitShader, {"-T", "ps_6_0", target}));
    const reflection::Resource frame = resource_named(module, "Frame");
    EXPECT_EQ(frame.space, 1U);
    EXPECT_EQ(frame.slot, 2U);
    EXPECT_FALSE(frame.members.at(0).is_used);
    const reflection::Member& lights = frame.members.at(1);
    EXPECT_TRUE(lights.is_used);
    EXPECT_EQ(lights.offset, 16U);
    EXPECT_EQ(lights.type.extents, std::vector{2U});
    EXPECT_EQ(lights.type.stride, 48U);
    EXPECT_EQ(lights.type.members.at(1).type.name, "float2x3");
    EXPECT_TRUE(lights.type.members.at(1).type.is_row_major);
    EXPECT_EQ(resource_named(module, "maps").dimension, reflection::Dimension::D2Array);
    EXPECT_EQ(resource_named(module, "maps").count, 3U);
    const reflection::Resource seen = resource_named(module, "seen");
    EXPECT_TRUE(seen.is_writable && seen.has_counter);
    EXPECT_EQ(seen.element.value_or(reflection::Type{}).name, "Light");
    const reflection::EntryPoint& entry = module.entry_points.at(0);
    EXPECT_EQ(entry.resources.size(), module.resources.size());
    EXPECT_EQ(entry.inputs.at(0).system_value, "SV_Position");
    EXPECT_EQ(entry.inputs.at(1).semantic, "TEXCOORD");
    EXPECT_EQ(entry.inputs.at(1).indices, std::vector{2U});
    EXPECT_EQ(entry.outputs.at(0).location, 1U);
  }
}

TEST(Reflection, CountsInstructionsAndReadsTheirPartAlone) {
  const CompileResult compiled = compile_input(kLitShader, {"-T", "ps_6_0", "-Qstrip_reflect"});
  const reflection::Module module = reflected(compiled.reflection);
  std::string counts;
  for (const auto& [name, count] : module.statistics) {
    if (name != "insts" && !name.ends_with("ints")) counts += name + '=' + std::to_string(count) + ' ';
  }
  EXPECT_EQ(counts, "atomic=1 floats=2 sig_ld=3 sig_st=4 tex_norm=1 tex_store=1 ");
  EXPECT_EQ(module.entry_points.at(0).inputs.at(1).used_columns, 5U);
  EXPECT_EQ(to_json(reflected(compiled.reflection.substr(8))), to_json(module));
  EXPECT_EQ(reflected(compiled.object).resources.at(0).name, "");
}

TEST(Reflection, GivesEachFunctionOfALibraryItsOwnResources) {
  const reflection::Module module = reflected(container_of(R"(
    RWBuffer<uint> first; RWBuffer<uint> second : register(u3);
    export void put(uint x) { first[0] = x; }
    [shader("raygeneration")] void start() { second[0] = 1; })",
                                                           {"-T", "lib_6_3"}));
  ASSERT_EQ(module.entry_points.size(), 2U);
  for (const reflection::EntryPoint& entry : module.entry_points) {
    ASSERT_EQ(entry.resources.size(), 1U);
    EXPECT_EQ(entry.stage, entry.name == "put" ? reflection::Stage::Library : reflection::Stage::RayGeneration);
    EXPECT_EQ(module.resources[entry.resources[0]].slot, entry.name == "put" ? std::nullopt : std::optional(3U));
  }
}

TEST(Reflection, IsPrintedAsJson) {
  const CompileResult result = compile_input(R"(
    [[vk::constant_id(7)]] const int kBias = -1;
    [[vk::binding(2, 1)]] RWByteAddressBuffer words;
    [numthreads(8, 4, 1)] void main() { words.Store(0, kBias); })",
                                             {"reflect", "-T", "cs_6_0", "-spirv"});
  std::string text = result.diagnostics + result.text;
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n' || letter == '"'; });
  EXPECT_EQ(text,
            "{schema:1,format:spirv,version:1.0,"
            "entry_points:[{name:main,stage:compute,threads:[8,4,1],resources:[0],inputs:[],outputs:[]}],"
            "resources:[{name:words,kind:raw_buffer,writable:true,space:1,slot:2,count:1}],"
            "specialization_constants:[{name:kBias,id:7,scalar:int,default_bits:4294967295}]}");
}

TEST(Reflection, SurvivesDamageToAnyByte) {
  EXPECT_EQ(reflect("float4 main").diagnostics,
            "error: the input is neither DXIL nor SPIR-V; HLSL needs a profile, as in -T ps_6_0\n");
  for (const std::string& whole :
       {compile_input(kLitShader, {"-T", "ps_6_0"}).reflection, container_of(kLitShader, {"-T", "ps_6_0", "-spirv"})}) {
    size_t refused = 0;
    for (size_t i = 0; i < whole.size(); i += 3) {
      std::string damaged = whole;
      damaged[i] ^= 0x14;
      const ReflectResult result = reflect(damaged);
      EXPECT_EQ(result.succeeded, result.diagnostics.empty());
      EXPECT_FALSE(to_json(result.module).empty());
      refused += result.succeeded ? 0 : 1;
    }
    EXPECT_GT(refused, whole.size() / 30);
  }
}

}  // namespace
}  // namespace sheen::test
