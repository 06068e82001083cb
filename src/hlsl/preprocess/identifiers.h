// The lookup of a name, inline for the scanner. Most names fit one piece, and cost no loop and no call.
#pragma once

#include <cstdint>
#include <cstring>

#include "base/hash_index.h"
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

inline uint64_t hash_name(const char* padded_text, size_t length) {
  uint64_t hash = 0;
  size_t at = 0;
  do {
    const NamePiece piece = NamePiece::load(padded_text + at, length - at);
    hash = hash_mix(hash_mix(hash, piece.front), piece.back);
    at += NamePiece::kSize;
  } while (at < length);
  return hash;
}

inline Identifier* Identifiers::intern_padded(const char* text, size_t length) {
  const NamePiece first = NamePiece::load(text, length);
  const size_t mask = slots_.size() - 1;
  for (size_t slot = hash_name(text, length) & mask;; slot = (slot + 1) & mask) {
    Identifier* known = slots_[slot];
    if (!known) return add({text, length}, slot);
    if (!first.equals(NamePiece::load(reinterpret_cast<const char*>(known + 1)))) continue;
    if (length < NamePiece::kSize || known->text == std::string_view(text, length)) return known;
  }
}

}  // namespace sheen::hlsl
