#include "sheen/reflect.h"

#include <gtest/gtest.h>

#include "sheen/compile.h"

namespace sheen::test {
namespace {

using reflection::ResourceKind;

std::string kernel_of(std::string_view source) {
  MemoryFiles none;
  const std::string_view arguments[] = {"--target", "opencl", "-T", "cs_6_6", "--simd", "8"};
  const CompileResult result = compile_source(source, arguments, none);
  EXPECT_TRUE(result.succeeded) << result.diagnostics;
  return result.object;
}

constexpr std::string_view kSource = R"(
struct Light { float3 place; uint kind : 4; };
cbuffer Frame : register(b2, space1) { float scale; float2 weights[3]; }
Texture2D<float> unused;
Texture2D<int2> maps[] : register(t3);
AppendStructuredBuffer<Light> lights;
groupshared float row[5];
[numthreads(10, 2, 1)] void main(uint i : SV_GroupIndex) {
  ByteAddressBuffer extra = ResourceDescriptorHeap[i];
  row[i] = WaveActiveSum(scale * weights[i].x);
  lights.Append((Light)(row[0] + maps[i][uint2(0, 0)].x + extra.Load(0)));
})";

TEST(OpenClReflection, GivesTheArgumentBlockAndTheWorkGroup) {
  const ReflectResult result = reflect(kernel_of(kSource));
  ASSERT_TRUE(result.succeeded) << result.diagnostics;
  EXPECT_EQ(result.module.format, reflection::Format::OpenCl);
  const reflection::EntryPoint& entry = result.module.entry_points.at(0);
  EXPECT_EQ(entry.threads, (std::array<uint32_t, 3>{10, 2, 1}));
  EXPECT_EQ(entry.work_items, 3U);
  EXPECT_EQ(entry.wave_size, 8U);
  EXPECT_EQ(entry.shared_size, 20U);

  const std::vector<reflection::Resource>& resources = result.module.resources;
  ASSERT_EQ(resources.size(), 4U);
  for (uint32_t i = 0; i < resources.size(); ++i) EXPECT_EQ(resources[i].argument_offset, 24 * i);
  EXPECT_EQ(resources[0].name, "Frame");
  EXPECT_EQ(resources[0].slot, 2U);
  EXPECT_EQ(resources[0].space, 1U);
  EXPECT_EQ(resources[0].members.at(1).offset, 16U);
  EXPECT_EQ(resources[0].members.at(1).type.stride, 16U);
  EXPECT_EQ(resources[1].count, 0U);
  EXPECT_EQ(resources[1].scalar, reflection::Scalar::Int32);
  EXPECT_TRUE(resources[2].has_counter);
  EXPECT_EQ(resources[2].size, 16U);
  EXPECT_EQ(resources[2].element.value_or(reflection::Type{}).members.at(1).bit_fields.at(0).width, 4U);
  EXPECT_EQ(resources[3].kind, ResourceKind::ResourceHeap);
}

TEST(OpenClReflection, RefusesADescriptionThatIsDamagedOrGone) {
  const std::string module = kernel_of(kSource);
  const size_t mark = module.find("sheen.reflection.1 ");
  ASSERT_NE(mark, std::string::npos);
  EXPECT_NE(reflect(std::string(module).replace(mark, 1, "S")).diagnostics.find("has no description"),
            std::string::npos);
  size_t refusals = 0;
  for (size_t i = mark; module[i] != 0; ++i) {
    const ReflectResult result = reflect(std::string(module).replace(i, 1, "9"));
    refusals += result.diagnostics.find("damaged") != std::string::npos ? 1 : 0;
    EXPECT_FALSE(result.succeeded && to_json(result.module).empty());
  }
  EXPECT_GT(refusals, 0U);
}

}  // namespace
}  // namespace sheen::test
