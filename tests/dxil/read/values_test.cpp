// Runs each shader from its source and from its container. The first does not touch the DXIL writer or reader.
#include <gtest/gtest.h>

#include "kernel/library/image.h"
#include "tests/dxil/read/shaders.h"
#include "tests/kernel/shader.h"

namespace sheen::test {
namespace {

using testing::Shader;
using testing::Words;

constexpr uint32_t kWords = 256;

// The shader has one resource to read, and one to write.
Words run_over_words(std::string_view file) {
  Words input = testing::table(kWords, [](uint32_t i) { return i * 2654435761U; });
  Words output(kWords);
  const Shader shader(file);
  std::vector<kernel::Descriptor> arguments;
  for (const kernel::Binding& binding : shader.kernel().bindings()) {
    arguments.push_back(testing::view(binding.resource.access == ir::ResourceAccess::ReadOnly ? input : output));
  }
  shader.run(arguments);
  return output;
}

void expect_same_values(std::string_view source, std::string_view profile = "cs_6_7") {
  const Words expected = run_over_words(source);
  EXPECT_NE(expected, Words(kWords));
  EXPECT_EQ(run_over_words(container_of(source, {"-T", profile, "-enable-16bit-types"})), expected);
}

TEST(LiftedValues, LeaveNestedLoopsAndSwitches) {
  expect_same_values(R"(
    StructuredBuffer<uint> input;
    RWStructuredBuffer<uint> output;
    uint search(uint seed) {
      for (uint i = 0; i < 9; ++i) {
        uint outer = input[seed + i];
        for (uint k = 0; k < (outer & 7); ++k) {
          uint inner = input[k] ^ outer;
          if (inner % 11 == 0) return inner + i;
          switch (inner & 3) {
            case 0: continue;
            case 1: seed += 3;
            case 2: seed ^= 1; break;
            default: if (inner % 5 == 0) return outer * k;
          }
          if (seed % 7 == 0) break;
        }
      }
      return seed;
    }
    [numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) { output[i] = search(i); })");
}

TEST(LiftedValues, KeepTheLanesOfEachWaveOperation) {
  expect_same_values(R"(
    StructuredBuffer<uint> input;
    RWStructuredBuffer<uint4> output;
    [numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex) {
      uint key = input[i] >> 30;
      uint4 seen = 0;
      while (true) {
        if (key == WaveReadLaneFirst(key)) {
          seen.x = WaveActiveSum(i);
          break;
        }
      }
      for (uint k = 0; k < 4; ++k) {
        if (k == key) continue;
        seen.y += WavePrefixSum(k + 1);
        if (i % 5 == k) break;
      }
      seen.z = WaveActiveCountBits(true);
      seen.w = WaveActiveMin(int(input[i])) + WaveActiveMin(input[i] | 1) + WaveActiveBitXor(key);
      output[i] = seen;
    })");
}

TEST(LiftedValues, ReachFieldsOfEveryWidth) {
  constexpr std::string_view kSource = R"(
    cbuffer Settings { uint16_t small[3]; uint64_t wide; half2 pair; row_major uint2x3 grid; };
    struct Item { uint16_t low[3]; uint64_t wide; uint2x2 grid; };
    RWStructuredBuffer<Item> output;
    [numthreads(3, 1, 1)] void main(uint i : SV_GroupIndex) {
      output[i].low[i] = small[i] + asuint16(pair.y);
      output[i].wide = wide >> i;
      output[i].grid[i & 1] = grid[i >> 1].zy;
      output[1000 + i].wide = 1;
    })";
  expect_same_values(kSource);
  expect_same_values(kSource, "cs_6_2");  // Which splits 64-bit accesses.
}

TEST(LiftedValues, ShareMemoryAndCountBits) {
  expect_same_values(R"(
    ByteAddressBuffer input;
    RWStructuredBuffer<uint64_t> output;
    groupshared float4 tile[8];
    groupshared uint largest;
    static const uint kPrimes[] = {2, 3, 5, 7};
    [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
      uint2 bits = input.Load2(8 * i);
      tile[i] = bits.x & 255;
      largest = 0;
      GroupMemoryBarrierWithGroupSync();
      InterlockedMax(largest, bits.y);
      GroupMemoryBarrierWithGroupSync();
      uint local[4] = {firstbithigh(bits.x), firstbithigh(-int(i)), countbits(bits.y), tile[7 - i].z};
      output[i] = local[i & 3] * kPrimes[bits.x >> 30] + largest;
      InterlockedAdd(output[9], uint64_t(bits.x) << 8);
    })");
}

TEST(LiftedValues, TakeWideTexelsAsPairsOfWords) {
  namespace library = kernel::library;
  const std::vector<uint64_t> texels{1, uint64_t{5} << 32 | 7};
  const library::Image image{library::Format::of(library::Encoding::UInt, 1, 64), {2, 1, 1}};
  library::Blob blob = library::lay_out(image, {reinterpret_cast<const uint8_t*>(texels.data()), 2 * sizeof(uint64_t)});
  std::vector<uint64_t> output(1);
  const std::string container = container_of(R"(
    RWBuffer<uint64_t> texels;
    RWStructuredBuffer<uint64_t> output;
    [numthreads(1, 1, 1)] void main() {
      texels[0] = texels[1] + 1;
      InterlockedAdd(texels[0], 1, output[0]);
    })",
                                             {"-T", "cs_6_6"});
  Shader(container).run({blob.descriptor(), testing::view(output)});
  EXPECT_EQ(output[0], texels[1] + 1);
}

}  // namespace
}  // namespace sheen::test
