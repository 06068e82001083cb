#include <gtest/gtest.h>

#include <algorithm>

#include "shader.h"

namespace sheen::testing {
namespace {

TEST(kernel, runs_waves_of_every_size) {
  constexpr uint32_t kThreads = 150;
  constexpr uint32_t kResults = 10;
  const auto is_active = [](uint32_t i) { return i % 3 != 0; };
  const auto value = [](uint32_t i) { return i * 11 % 7; };
  for (const uint32_t size : {4, 8, 32, 128}) {
    const Shader shader(R"(
      RWStructuredBuffer<uint> results;
      [numthreads(150, 1, 1)]
      void main(uint i : SV_GroupIndex) {
        uint value = i * 11 % 7;
        uint mirrored = WaveReadLaneAt(i, WaveGetLaneIndex() ^ 1);
        if (i % 3 == 0) return;
        uint4 peers = WaveMatch(value);
        uint all[] = {WaveGetLaneIndex() + WaveGetLaneCount(), WaveActiveSum(value), WavePrefixSum(value),
                      WaveActiveMax((float)value), WaveReadLaneFirst(i), WaveIsFirstLane(),
                      dot(countbits(WaveActiveBallot(value > 2)), 1), dot(countbits(peers), 1),
                      WaveMultiPrefixSum(i, peers), mirrored};
        for (uint n = 0; n < 10; ++n) results[i * 10 + n] = all[n];
      })",
                        {"--wave-size", std::to_string(size)});
    Words expected(size_t{kThreads} * kResults);
    for (uint32_t i = 0; i < kThreads; ++i) {
      if (!is_active(i)) continue;
      uint32_t* row = &expected[size_t{i} * kResults];
      const uint32_t start = i - i % size;
      row[0] = i % size + size;
      row[4] = is_active(start) ? start : start + 1;
      row[5] = row[4] == i;
      row[9] = i ^ 1;
      for (uint32_t other = start; other < std::min(start + size, kThreads); ++other) {
        if (!is_active(other)) continue;
        row[1] += value(other);
        row[2] += other < i ? value(other) : 0;
        row[3] = std::max(row[3], value(other));
        row[6] += value(other) > 2;
        row[7] += value(other) == value(i);
        row[8] += value(other) == value(i) && other < i ? other : 0;
      }
    }
    EXPECT_EQ(shader.results(kThreads * kResults), expected) << size;
  }
}

TEST(kernel, reconverges_at_the_end_of_a_region) {
  const Shader shader(R"(
    RWStructuredBuffer<uint> results;
    [numthreads(8, 1, 1)]
    void main(uint i : SV_GroupIndex) {
      uint result;
      while (true) {
        if (WaveReadLaneFirst(i % 3) == i % 3) {
          result = WaveActiveCountBits(true);
          break;
        }
      }
      results[i] = 10 * WaveActiveCountBits(true) + result;
    })");
  expect_items(shader.results(8), {83, 83, 82, 83, 83, 82, 83, 83});
}

TEST(kernel, makes_quads_of_two_rows) {
  const Shader shader(R"(
    RWStructuredBuffer<float> results;
    [numthreads(4, 2, 1)]
    void main(uint2 id : SV_GroupThreadID, uint i : SV_GroupIndex) {
      float height = id.x * id.x * (1 + id.y);
      results[i] = ddx_fine(height);
      results[8 + i] = ddy_coarse(height);
      results[16 + i] = QuadReadAcrossDiagonal(i) + 10 * QuadReadLaneAt(i, id.y) + 100 * QuadAny(i == 7);
    })");
  expect_items(shader.results<float>(24),
               {1, 1, 5, 5, 2, 2, 10, 10, 0, 0, 4, 4, 0, 0, 4, 4, 5, 4, 127, 126, 11, 10, 133, 132});
}

TEST(kernel, obeys_the_wave_size_attribute) {
  constexpr std::string_view kSource = "[WaveSize(64)] [numthreads(1, 1, 1)] void main() {}";
  EXPECT_EQ(Shader(kSource).kernel().wave_size(), 64);
  EXPECT_PRED2(mentions, error_of([&] { Shader(kSource, {"--wave-size", "32"}); }), "waves of 32 lanes");
  EXPECT_PRED2(mentions, error_of([&] { Shader(kSource, {"--wave-size", "48"}); }), "power of two");
}

}  // namespace
}  // namespace sheen::testing
