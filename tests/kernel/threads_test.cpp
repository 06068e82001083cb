// System values, barriers, atomics, printing and the limits on a dispatch.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "base/format.h"
#include "shader.h"

namespace sheen::testing {
namespace {

using Status = kernel::cpu::DispatchResult::Status;

TEST(kernel, gives_system_values) {
  for (const std::array<uint32_t, 3> size : {std::array{1U, 1U, 1U}, {8, 8, 1}, {64, 2, 1}, {3, 5, 7}, {12, 1, 4}}) {
    const auto [x, y, z] = size;
    const Shader shader(format(R"(
      RWStructuredBuffer<uint> results;
      static const uint3 size = uint3({0}, {1}, {2});
      [numthreads({0}, {1}, {2})]
      void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint3 local : SV_GroupThreadID,
                uint index : SV_GroupIndex) {{
        bool agrees = all(id == group * size + local) && index == (local.z * size.y + local.y) * size.x + local.x;
        results[(id.z * 3 * size.y + id.y) * 2 * size.x + id.x] += agrees ? id.x | id.y << 8 | id.z << 16 : ~0u;
      }})",
                               x, y, z));
    const uint32_t width = 2 * x;
    const uint32_t height = 3 * y;
    const uint32_t count = width * height * 4 * z;
    EXPECT_EQ(shader.results(count, {{2, 3, 4}}),
              table(count, [&](uint32_t i) { return i % width | i / width % height << 8 | i / width / height << 16; }));
  }
}

TEST(kernel, waits_at_barriers_in_a_loop) {
  const Shader shader(R"(
    StructuredBuffer<uint> items;
    RWStructuredBuffer<uint> sums;
    groupshared uint partial[200];
    [numthreads(200, 1, 1)]
    void main(uint id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
      uint history[10];
      uint sum = items[id];
      uint steps = 0;
      [loop] for (uint distance = 1; distance < 200; distance *= 2) {
        partial[index] = sum;
        GroupMemoryBarrierWithGroupSync();
        history[steps++] = sum;
        if (index >= distance) sum += partial[index - distance];
        GroupMemoryBarrierWithGroupSync();
      }
      sums[id] = sum - history[items[id] >> 31];
    })");
  Words items = table(600, [](uint32_t i) { return i * 7 % 13; });
  Words sums(600);
  shader.run({view(items), view(sums)}, {{3, 1, 1}});
  EXPECT_EQ(sums, table(600, [&](uint32_t i) { return std::accumulate(&items[i - i % 200], &items[i], 0U); }));
}

TEST(kernel, lets_threads_leave_before_a_barrier) {
  const Shader shader(R"(
    RWStructuredBuffer<uint> results;
    groupshared uint values[128];
    [numthreads(128, 1, 1)]
    void main(uint index : SV_GroupIndex) {
      if (index >= 70) return;
      values[index] = index * 3;
      GroupMemoryBarrierWithGroupSync();
      results[index] = values[69 - index];
    })");
  EXPECT_EQ(shader.results(128), table(128, [](uint32_t i) { return i < 70 ? (69 - i) * 3 : 0; }));
}

TEST(kernel, counts_with_atomics) {
  const Shader shader(R"(
    RWStructuredBuffer<uint> bins;
    RWStructuredBuffer<uint> tickets;
    groupshared uint local[5];
    [numthreads(100, 1, 1)]
    void main(uint id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
      if (index < 5) local[index] = 0;
      GroupMemoryBarrierWithGroupSync();
      InterlockedAdd(local[id % 5], 1);
      GroupMemoryBarrierWithGroupSync();
      if (index < 5) InterlockedAdd(bins[index], local[index]);
      if (id % 2 == 0) InterlockedAdd(bins[5], 1, tickets[id / 2]);
      InterlockedMax(bins[6], id);
      InterlockedCompareStore(bins[7], 0, 9);
    })");
  Words bins(8);
  Words tickets(5000);
  shader.run({view(bins), view(tickets)}, {{100, 1, 1}});
  expect_items(bins, {2000, 2000, 2000, 2000, 2000, 5000, 9999, 9});
  std::ranges::sort(tickets);
  EXPECT_EQ(tickets, table(5000, [](uint32_t i) { return i; }));
}

TEST(kernel, appends_through_a_counter) {
  const Shader shader(R"(
    AppendStructuredBuffer<uint> odd;
    [numthreads(50, 1, 1)] void main(uint id : SV_DispatchThreadID) { if (id & 1) odd.Append(id); })");
  ASSERT_TRUE(shader.kernel().bindings()[0].uses_counter);
  Words odd(100);
  uint32_t counter = 0;
  kernel::Descriptor buffer = view(odd);
  shader.run({buffer});  // Without a counter, nothing traps.
  buffer.counter = &counter;
  shader.run({buffer}, {{4, 1, 1}});
  EXPECT_EQ(counter, 100);
  std::ranges::sort(odd);
  EXPECT_EQ(odd, table(100, [](uint32_t i) { return 2 * i + 1; }));
}

TEST(kernel, carries_statics_and_inout_across_calls) {
  const Shader shader(R"(
    RWStructuredBuffer<uint> results;
    struct Pair { uint2 sums; bool is_odd; };
    static uint calls;
    static uint untouched = 1000;
    [noinline] uint count_lanes() { ++calls; return WaveActiveCountBits(true); }
    [noinline] Pair add(inout uint items[2], uint amount) {
      Pair pair = {0, 0, amount & 1};
      if (amount > 5) return pair;
      items[amount & 1] += amount;
      pair.sums = uint2(items[0] + items[1], count_lanes());
      return pair;
    }
    [numthreads(8, 1, 1)]
    void main(uint i : SV_GroupIndex) {
      uint items[2] = {0, 0};
      Pair pair = add(items, i);
      if (pair.is_odd) pair = add(items, 2);
      results[i] = ++untouched * 1000 + calls * 100 + pair.sums.y * 10 + items[0] + items[1];
    })");
  expect_items(shader.results(8), {1001160, 1001243, 1001162, 1001245, 1001164, 1001247, 1001000, 1001142});
}

TEST(kernel, prints_in_the_order_of_threads) {
  const Shader shader(R"(
    [numthreads(2, 1, 1)]
    void main(uint id : SV_DispatchThreadID) {
      printf("%u: %d %5.2f%%", id, -(int)id, id / 4.0);
      if (id == 1) printf("%v2u %llx %s %u", uint2(id, 7), uint64_t(id) << 40);
    })");
  expect_items(shader.run({}, {{2, 1, 1}}),
               {"0: 0  0.00%", "1: -1  0.25%", "1, 7 10000000000 %s %u", "2: -2  0.50%", "3: -3  0.75%"});
}

TEST(kernel, stops_a_kernel_that_never_ends) {
  const Shader shader(R"(
    RWStructuredBuffer<uint> flags;
    [numthreads(64, 1, 1)]
    void main(uint index : SV_GroupIndex) {
      while (flags[0] == 0) {
        flags[1 + index] += 1;
        GroupMemoryBarrierWithGroupSync();
      }
    })");
  Words flags(65);
  const kernel::Descriptor argument = view(flags);
  const auto result =
      shader.kernel().dispatch({.grid{{8, 1, 1}}, .arguments{&argument, 1}, .timeout = std::chrono::milliseconds(20)});
  EXPECT_EQ(result.status, Status::TimedOut);
}

TEST(kernel, refuses_a_bad_dispatch) {
  const Shader shader("RWByteAddressBuffer b; [numthreads(1, 1, 1)] void main() { b.Store(0, 1); }");
  EXPECT_PRED2(mentions, error_of([&] { shader.run({}); }), "takes 1 arguments, not 0");
  EXPECT_PRED2(mentions, error_of([&] { shader.run({{nullptr, 4}}); }), "'b' has a size but no memory");
  EXPECT_PRED2(mentions, error_of([&] { shader.run({{}}, {{1, 65'536, 1}}); }), "at most 65535");
  expect_items(shader.results(1, {{1, 0, 1}}), {0});
}

}  // namespace
}  // namespace sheen::testing
