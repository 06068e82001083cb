#include "dxil/container/digest.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace sheen::dxil {
namespace {

constexpr size_t kBlockBytes = 64;
constexpr size_t kLengthBytes = 8;
using Block = std::array<uint32_t, kBlockBytes / 4>;

// RFC 1321.
constexpr Digest kInitialState{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
constexpr uint32_t kSines[] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};
struct Round {
  uint32_t first_word;
  uint32_t word_step;
  std::array<int, 4> rotations;
};
constexpr Round kRounds[] = {
    {0, 1, {7, 12, 17, 22}}, {1, 5, {5, 9, 14, 20}}, {5, 3, {4, 11, 16, 23}}, {0, 7, {6, 10, 15, 21}}};

// Each step waits for the one before, which made `b`, so the mixes use that last.
template <uint32_t kStep>
void step(Digest& state, const Block& block) {
  constexpr uint32_t kRoundIndex = kStep / 16;
  constexpr Round kRound = kRounds[kRoundIndex];
  const auto [a, b, c, d] = state;
  uint32_t sum = a + kSines[kStep] + block[(kRound.first_word + kRound.word_step * kStep) % 16];
  if constexpr (kRoundIndex == 0) sum += d ^ (b & (c ^ d));
  if constexpr (kRoundIndex == 1) sum = sum + (c & ~d) + (b & d);
  if constexpr (kRoundIndex == 2) sum += b ^ (c ^ d);
  if constexpr (kRoundIndex == 3) sum += c ^ (b | ~d);
  state = {d, b + std::rotl(sum, kRound.rotations[kStep % 4]), b, c};
}

template <uint32_t... kSteps>
void absorb(Digest& digest, const Block& block, std::integer_sequence<uint32_t, kSteps...> /*steps*/) {
  Digest state = digest;
  (step<kSteps>(state, block), ...);
  for (size_t i = 0; i < digest.size(); ++i) digest[i] += state[i];
}
void absorb(Digest& digest, const Block& block) { absorb(digest, block, std::make_integer_sequence<uint32_t, 64>{}); }

// Absorbs the bytes and the mark of their end. The block that it gives back has eight bytes free for the length, and
// leaves `lead` of them at its start.
Block absorb_all_but_length(Digest& digest, std::span<const uint8_t> bytes, size_t lead) {
  Block block;
  for (; bytes.size() >= kBlockBytes; bytes = bytes.subspan(kBlockBytes)) {
    std::memcpy(block.data(), bytes.data(), kBlockBytes);
    absorb(digest, block);
  }
  const bool has_room = bytes.size() + kLengthBytes < kBlockBytes;
  block = {};
  *std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(block.data()) + (has_room ? lead : 0)).out = 0x80;
  if (has_room) return block;
  absorb(digest, block);
  return {};
}

}  // namespace

Digest md5(std::span<const uint8_t> bytes) {
  Digest digest = kInitialState;
  Block last = absorb_all_but_length(digest, bytes, 0);
  last[14] = static_cast<uint32_t>(bytes.size() * 8);
  last[15] = static_cast<uint32_t>(bytes.size() >> 29);
  absorb(digest, last);
  return digest;
}

Digest container_digest(std::span<const uint8_t> bytes) {
  Digest digest = kInitialState;
  Block last = absorb_all_but_length(digest, bytes, 4);
  last.front() = static_cast<uint32_t>(bytes.size() * 8);
  last.back() = static_cast<uint32_t>(bytes.size() * 2 + 1);
  absorb(digest, last);
  return digest;
}

}  // namespace sheen::dxil
