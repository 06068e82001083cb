// Kernels do on OpenCL what they do on the CPU, whose own values the tests in kernel/ check.
#include <algorithm>

#include "tests/run/program.h"

namespace sheen::test {
namespace {

using Words = std::vector<uint32_t>;

class OpenCl : public Program {
 protected:
  // `i` holds some hard numbers and `o` starts as zeros. There are two groups.
  Exit start(std::string_view shader, std::string_view options) const {
    return dispatch(
        R"(Buffers:
- {Name: In, Format: Hex32, Data: [0, 1, 0xffffffff, 0x80000000, 0x7fc00000, 0xff800000, 0x4f000000, 0xc0200000]}
- {Name: Out, Format: Hex32, FillSize: 8192}
DescriptorSets:
- Resources:
  - {Name: In, Kind: ByteAddressBuffer, DirectXBinding: {Register: 0}}
  - {Name: Out, Kind: RWStructuredBuffer, DirectXBinding: {Register: 0}}
DispatchParameters: {DispatchGroupCount: [1, 2, 1]}
)",
        format("ByteAddressBuffer i[2] : register(t0);\nRWStructuredBuffer<uint> o : register(u0);\n{}", shader),
        format("-enable-16bit-types --save Out=out.bin {}", options));
  }

  void expect_as_on_cpu(std::string_view shader, std::initializer_list<std::string_view> variants) const {
    ASSERT_TRUE(ends(start(shader, "--wave-size 8"), 0));
    const Words expected = numbers<uint32_t>("out.bin");
    EXPECT_GT(std::ranges::count_if(expected, [](uint32_t word) { return word != 0; }), 16);
    for (const std::string_view variant : variants) {
      const Exit exit = start(shader, format("--device opencl --wave-size 8 {}", variant));
      if (lacks_opencl(exit)) GTEST_SKIP() << exit.messages;
      ASSERT_TRUE(ends(exit, 0));
      EXPECT_EQ(numbers<uint32_t>("out.bin"), expected) << variant;
    }
  }
};

TEST_F(OpenCl, DefinesWhatSpirvLeavesUndefined) {
  expect_as_on_cpu(R"([numthreads(8, 4, 1)] void main(uint2 p : SV_DispatchThreadID) {
  const uint a = i[0].Load(4 * p.x), b = i[0].Load(4 * p.y);
  const float x = asfloat(a);
  const uint64_t wide = (uint64_t)a << 32 | b;
  const uint results[] = {a / b, a % b, (int)a / (int)b, (int)a % (int)b, a << b, (int)a >> b, (uint)x, (int)x,
      (int16_t)x, (uint)((int64_t)x >> 20), asuint(saturate(x)), asuint(max(x, -1)), reversebits(a), firstbitlow(a),
      firstbithigh((int)a), firstbithigh(wide), countbits(wide), (uint)(reversebits(wide) >> 8), isnan(x), isinf(x),
      isnan(x) ? 0 : f32tof16(x), asuint(f16tof32(a >> 17)), (uint16_t)a << (uint16_t)b, !(a < b) ^ (a == 1)};
  [unroll] for (uint k = 0; k < 24; ++k) o[(p.y * 8 + p.x) * 24 + k] = results[k];
})",
                   {"", "--simd 8"});
}

TEST_F(OpenCl, ZeroesMemoryAndStaysInsideIt) {
  expect_as_on_cpu(R"(groupshared uint row[13];
groupshared uint64_t most;
static const uint kPrimes[] = {2, 3, 5, 7, 11};
static uint calls;
[noinline] uint count(inout uint seen) { return seen += ++calls; }
[numthreads(6, 2, 1)] void main(uint t : SV_GroupIndex, uint2 g : SV_GroupID) {
  const uint before = row[t + 1];
  GroupMemoryBarrierWithGroupSync();
  InterlockedAdd(row[t * 2], t + 1);
  InterlockedMax(most, (uint64_t)t << 40);
  GroupMemoryBarrierWithGroupSync();
  uint own[20];
  own[t * 3] = t + 1;
  uint seen = t;
  if (t & 1) count(seen);
  const uint4 across = i[0].Load4(4 * t);
  const uint results[] = {before, row[t], (uint)(most >> 40), own[t], own[t * 3], kPrimes[t], count(seen), across.x,
      across.w, i[NonUniformResourceIndex(t)].Load(4), i[0].Load2(0xfffffffc - t).y};
  [unroll] for (uint k = 0; k < 11; ++k) o[(g.y * 12 + t) * 11 + k] = results[k];
  o[2047 + t] = 7;
  InterlockedAdd(o[2046], t);
  InterlockedCompareStore(o[2045], 0, 9);
})",
                   {"", "--simd 8"});
}

TEST_F(OpenCl, KeepsWavesRightUnderDivergence) {
  expect_as_on_cpu(R"([numthreads(6, 2, 1)] void main(uint t : SV_GroupIndex) {
  if (t % 3 != 0) o[t] = WaveActiveSum(t) + 1000 * WavePrefixCountBits(t & 1);
  for (;;) {
    if (WaveReadLaneFirst(t % 3) == t % 3) {
      o[16 + t] = WaveActiveBallot(true).x;
      break;
    }
  }
  o[32 + t] = WaveMultiPrefixSum(t, WaveMatch(t & 1));
  o[48 + t] = QuadReadAcrossY(t) + 100 * (uint)ddx_fine((float)(t * t));
})",
                   {""});
}

TEST_F(OpenCl, Prints) {
  const Exit exit = start(R"([numthreads(2, 1, 1)] void main(uint2 p : SV_DispatchThreadID) {
  if (p.x + p.y == 2) printf("%d %x %.2v2f %d%% %.1f %c", -(int)p.x, (uint64_t)p.y << 40, float2(p) / 4, p.x * 2.5, p.y, 65);
})",
                          "--device opencl");
  if (lacks_opencl(exit)) GTEST_SKIP() << exit.messages;
  EXPECT_TRUE(ends(exit, 0));
  EXPECT_EQ(exit.output, "-1 10000000000 0.25, 0.25 2% 1.0 A\n");
}

TEST_F(OpenCl, GivesUpOnAShaderThatNeverEnds) {
  const Exit exit =
      start("[numthreads(1, 1, 1)] void main() { for (uint old = 0; old != 1;) InterlockedOr(o[0], 2, old); }",
            "--device opencl --timeout 0.2");
  if (lacks_opencl(exit)) GTEST_SKIP() << exit.messages;
  EXPECT_TRUE(ends(exit, 2, "still running after 0.2 s"));
}

TEST_F(OpenCl, NamesAWaveSizeThatItLacks) {
  const Exit exit =
      start("[WaveSize(128)] [numthreads(1, 1, 1)] void main() { o[0] = WaveActiveSum(1); }", "--device opencl");
  if (lacks_opencl(exit)) GTEST_SKIP() << exit.messages;
  EXPECT_TRUE(ends(exit, 2, "cannot run waves of 128 lanes"));
}

}  // namespace
}  // namespace sheen::test
