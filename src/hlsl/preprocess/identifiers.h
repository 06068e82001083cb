// The lookup of a name, inline for the scanner. Most are short and in their first slot: no loop and no call.
#pragma once

#include <cstdint>
#include <cstring>

#include "hlsl/preprocess/token.h"

namespace sheen::hlsl {

// Up to sixteen characters of a name, and zeros after its end.
struct NamePiece {
  static constexpr size_t kSize = 16;

  static NamePiece load(const char* text) {
    NamePiece piece{};
    std::memcpy(&piece, text, kSize);
    return piece;
  }
  static NamePiece load(const char* text, size_t length) {
    static constexpr char kMasks[2 * kSize + 1] = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
    const NamePiece piece = load(text);
    const NamePiece mask = load(kMasks + kSize - (length < kSize ? length : kSize));
    return {piece.front & mask.front, piece.back & mask.back};
  }
  bool equals(NamePiece other) const { return ((front ^ other.front) | (back ^ other.back)) == 0; }

  uint64_t front;
  uint64_t back;
};

// The high bits of a product depend on every character, so they choose the slot.
inline uint64_t hash_piece(uint64_t hash, NamePiece piece) {
  return (hash ^ piece.front) * 0x9e3779b97f4a7c15U + piece.back * 0xc2b2ae3d27d4eb4fU;
}

[[gnu::always_inline]] inline Identifier* Identifiers::intern_padded(const char* text, size_t length) {
  if (length < NamePiece::kSize) {
    const NamePiece piece = NamePiece::load(text, length);
    Identifier* known = slots_[hash_piece(0, piece) >> hash_shift_];
    if (known && piece.equals(NamePiece::load(reinterpret_cast<const char*>(known + 1)))) return known;
  }
  return find_or_add({text, length});
}

}  // namespace sheen::hlsl
