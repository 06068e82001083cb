// A hash table that the C++ compiler builds, over constant rows that have a `name`.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace sheen::hlsl {

// Rows of one name must stand together.
template <class Row, size_t kRows>
class NameIndex {
 public:
  constexpr explicit NameIndex(const Row (&rows)[kRows]) : rows_(rows) {
    for (size_t first = 0, last = 0; first < kRows; first = last) {
      while (last < kRows && rows[last].name == rows[first].name) ++last;
      const uint32_t code = hash(rows[first].name);
      size_t slot = code % kSlots;
      while (slots_[slot].count != 0) slot = (slot + 1) % kSlots;
      slots_[slot] = {static_cast<uint16_t>(first), static_cast<uint8_t>(last - first), tag(code)};
    }
  }

  // Every row of that name.
  constexpr std::span<const Row> find(std::string_view name) const {
    if (name.empty()) return {};
    const uint32_t code = hash(name);
    for (size_t slot = code % kSlots; slots_[slot].count != 0; slot = (slot + 1) % kSlots) {
      const Slot& found = slots_[slot];
      if (found.tag == tag(code) && rows_[found.first].name == name) return {rows_ + found.first, found.count};
    }
    return {};
  }

 private:
  static constexpr size_t kSlots = std::bit_ceil(kRows * 2);

  struct Slot {
    uint16_t first = 0;
    uint8_t count = 0;
    uint8_t tag = 0;  // More bits of the hash, so that a miss seldom reads a row.
  };

  // It samples the name, so that its cost does not grow with the length.
  static constexpr uint32_t hash(std::string_view name) {
    const auto byte = [&](size_t at) { return uint64_t{static_cast<uint8_t>(name[at])}; };
    const size_t size = name.size();
    const uint64_t sample =
        size | byte(0) << 8 | byte(size / 2) << 16 | byte(size * 3 / 4) << 24 | byte(size - 1) << 32;
    return static_cast<uint32_t>((sample * 0x9e3779b97f4a7c15U) >> 40);
  }
  static constexpr uint8_t tag(uint32_t code) { return static_cast<uint8_t>(code >> 16); }

  const Row* rows_;
  Slot slots_[kSlots];
};

}  // namespace sheen::hlsl
