// Appends the little-endian fields of a container.
#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "base/numbers.h"

namespace sheen::dxil {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::vector<uint8_t>;

// Any contiguous container of plain values.
template <class Container>
void append(Bytes& bytes, const Container& items) {
  const auto* first = reinterpret_cast<const uint8_t*>(items.data());
  bytes.insert(bytes.end(), first, first + items.size() * sizeof(*items.data()));
}

inline void append_words(Bytes& bytes, std::initializer_list<uint32_t> words) {
  append(bytes, std::span{words.begin(), words.size()});
}

// The low byte of each.
inline void append_bytes(Bytes& bytes, std::initializer_list<uint32_t> values) {
  for (const uint32_t value : values) bytes.push_back(static_cast<uint8_t>(value));
}

inline void pad_to_word(Bytes& bytes) { bytes.resize(round_up(bytes.size(), 4)); }

template <class Container>
uint32_t count_of(const Container& items) {
  return static_cast<uint32_t>(items.size());
}

}  // namespace sheen::dxil
