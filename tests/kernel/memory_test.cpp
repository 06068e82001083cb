// Layouts, bindings, and accesses that are out of range.
#include <gtest/gtest.h>

#include "base/format.h"
#include "shader.h"

namespace sheen::testing {
namespace {

uint32_t same(uint32_t i) { return i; }

TEST(kernel, reads_direct3d_layouts) {
  const Shader shader(R"(
    struct Item { uint a; uint2x3 columns; row_major uint2x2 rows; bool flag; };
    cbuffer Constants { uint first; uint3 packed; uint spaced[2]; uint2 tail; uint2x2 grid; };
    StructuredBuffer<Item> items;
    RWStructuredBuffer<uint> results;
    [numthreads(2, 1, 1)]
    void main(uint i : SV_GroupIndex) {
      uint values[] = {packed.z, spaced[i], tail.y, grid[i][1], items[i].columns[1], items[1].rows[i].x, items[i].flag};
      for (uint n = 0; n < 9; ++n) results[i * 9 + n] = values[n];
    })");
  Words constants = table(20, same);
  Words items = table(24, same);
  Words results(18);
  shader.run({view(constants), view(items), view(results)});
  expect_items(results, {3, 4, 10, 16, 2, 4, 6, 19, 1, 3, 8, 10, 17, 14, 16, 18, 21, 1});
  EXPECT_EQ(shader.kernel().bindings()[0].size, 72);
  EXPECT_EQ(shader.kernel().bindings()[1].size, 48);
}

// Each way to reach memory, from whole vectors to gathers, with lanes that are masked and lanes beyond both ends.
TEST(kernel, stays_within_raw_buffers) {
  struct Pattern {
    uint32_t step;
    uint32_t count;
  };
  for (const Pattern pattern : {Pattern{1, 1}, {2, 1}, {2, 2}, {3, 3}, {4, 4}, {7, 3}, {9, 4}}) {
    const Shader shader(format(R"(
      ByteAddressBuffer source;
      RWByteAddressBuffer target;
      [numthreads(64, 1, 1)]
      void main(uint i : SV_DispatchThreadID) {{
        uint offset = (i - 3) * {} * 4;
        if (i % 5 != 4) target.Store(offset, source.Load<vector<uint, {}> >(offset) + 1000);
      }})",
                               pattern.step, pattern.count));
    const uint32_t readable = 20 * pattern.step + 1;
    const uint32_t writable = 40 * pattern.step + 1;
    Words source = table(1000, same);
    Words target(1100);
    shader.run({{source.data(), 4 * readable}, {&target[50], 4 * writable}});
    EXPECT_EQ(target, table(1100,
                            [&](uint32_t place) {
                              const uint32_t i = place - 50;
                              const bool is_written =
                                  i < writable && i % pattern.step < pattern.count && (i / pattern.step + 3) % 5 != 4;
                              return !is_written ? 0 : i < readable ? 1000 + i : 1000;
                            }))
        << pattern.step << " " << pattern.count;
  }
}

TEST(kernel, reads_scattered_vectors) {
  const Shader shader(R"(
    StructuredBuffer<uint3> items;
    RWStructuredBuffer<uint> results;
    [numthreads(64, 1, 1)]
    void main(uint i : SV_GroupIndex) { results[i] = dot(items[i * 5 % 64], uint3(1, 1000, 1000000)); })");
  for (const uint32_t count : {100, 64, 20, 1, 0}) {
    Words items = table(3 * count, same);
    Words results(64);
    shader.run({view(items), view(results)});
    EXPECT_EQ(results, table(64, [&](uint32_t i) { return i * 5 % 64 < count ? i * 5 % 64 * 3003003 + 2001000 : 0; }));
  }
}

TEST(kernel, stays_within_other_memory) {
  const Shader shader(R"(
    RWStructuredBuffer<uint> results;
    StructuredBuffer<uint> indices;
    groupshared uint common[4];
    static const uint squares[] = {1, 4, 9, 16};
    [numthreads(4, 1, 1)]
    void main(uint lane : SV_GroupIndex) {
      uint i = indices[lane];
      uint few[2] = {5, 5};
      uint many[20] = (uint[20])5;
      few[i] = many[i] = common[i] = 1;
      InterlockedAdd(results[i + 4], 1);
      results[lane] = few[i] + many[i] + common[i] + squares[i] + indices[i];
    })");
  Words results(8);
  Words indices{1, 0x40000000, 0xfffffff0, 100'000'000};
  shader.run({view(results), view(indices)});
  expect_items(results, {7 + 0x40000000, 0, 0, 0, 0, 1, 0, 0});
}

TEST(kernel, indexes_arrays_of_resources_and_heaps) {
  const Shader shader(R"(
    ByteAddressBuffer unused;
    StructuredBuffer<uint> grid[2][2];
    RWStructuredBuffer<uint> targets[];
    [numthreads(6, 1, 1)]
    void main(uint i : SV_GroupIndex) {
      ByteAddressBuffer bindless = ResourceDescriptorHeap[NonUniformResourceIndex(i)];
      uint size;
      bindless.GetDimensions(size);
      targets[NonUniformResourceIndex(i % 3)][i / 3] = grid[i / 2][i % 2][0] + size;
    })");
  const auto bindings = shader.kernel().bindings();
  ASSERT_EQ(bindings.size(), 3);
  EXPECT_EQ(bindings[0].count, 4);
  EXPECT_EQ(bindings[1].count, 0);
  EXPECT_EQ(bindings[2].kind, kernel::BindingKind::ResourceHeap);

  Words values{100, 200, 300, 400};
  Words first(2);
  Words second(2);
  auto grid = table<kernel::Descriptor>(4, [&](uint32_t i) { return kernel::Descriptor{&values[i], 4}; });
  std::vector targets{view(first), view(second)};
  std::vector heap{view(first), view(values)};
  shader.run({view(grid), view(targets), view(heap)});
  expect_items(first, {108, 400});
  expect_items(second, {216, 0});
}

}  // namespace
}  // namespace sheen::testing
