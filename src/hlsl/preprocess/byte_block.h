// Sixteen bytes of text, examined at once.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__SSE2__) || defined(_M_X64)
#define SHEEN_HAS_SSE2
#include <emmintrin.h>
#endif

namespace sheen::hlsl {

// A test gives a block whose bytes are all ones where it holds.
class ByteBlock {
 public:
  static constexpr size_t kSize = 16;

  explicit ByteBlock(const char* text) { std::memcpy(&bytes_, text, kSize); }

  template <char... kCharacters>
  ByteBlock is() const {
    return (equals(kCharacters) | ...);
  }
  // The index of the first byte that passed, or failed; kSize if there is none.
  unsigned first_set() const { return std::countr_zero(mask() | 1U << kSize); }
  unsigned first_clear() const { return std::countr_one(mask()); }

#ifdef SHEEN_HAS_SSE2
  ByteBlock operator|(ByteBlock other) const { return ByteBlock(_mm_or_si128(bytes_, other.bytes_)); }
  ByteBlock between(char low, char high) const {
    // Comparisons are signed, so move `low` to the least value.
    const __m128i moved = _mm_add_epi8(bytes_, _mm_set1_epi8(static_cast<char>(INT8_MIN - low)));
    return ByteBlock(_mm_cmplt_epi8(moved, _mm_set1_epi8(static_cast<char>(INT8_MIN + high - low + 1))));
  }

 private:
  explicit ByteBlock(__m128i bytes) : bytes_(bytes) {}
  ByteBlock equals(char c) const { return ByteBlock(_mm_cmpeq_epi8(bytes_, _mm_set1_epi8(c))); }
  unsigned mask() const { return static_cast<unsigned>(_mm_movemask_epi8(bytes_)); }

  __m128i bytes_;
#else
  ByteBlock operator|(ByteBlock other) const {
    for (size_t i = 0; i < kSize; ++i) other.bytes_[i] |= bytes_[i];
    return other;
  }
  ByteBlock between(char low, char high) const {
    ByteBlock result = *this;
    for (uint8_t& byte : result.bytes_) byte = byte >= low && byte <= high ? UINT8_MAX : 0;
    return result;
  }

 private:
  ByteBlock equals(char c) const { return between(c, c); }
  unsigned mask() const {
    unsigned bits = 0;
    for (size_t i = 0; i < kSize; ++i) bits |= (bytes_[i] & 1U) << i;
    return bits;
  }

  uint8_t bytes_[kSize];
#endif
};

// The first of these characters, or the first zero, from `text` on.
template <char... kCharacters>
const char* find_first(const char* text) {
  for (;; text += ByteBlock::kSize) {
    const unsigned index = ByteBlock(text).is<'\0', kCharacters...>().first_set();
    if (index < ByteBlock::kSize) return text + index;
  }
}

template <char... kCharacters>
const char* skip_all(const char* text) {
  for (;; text += ByteBlock::kSize) {
    const unsigned index = ByteBlock(text).is<kCharacters...>().first_clear();
    if (index < ByteBlock::kSize) return text + index;
  }
}

}  // namespace sheen::hlsl
