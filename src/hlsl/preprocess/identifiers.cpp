#include "hlsl/preprocess/identifiers.h"

#include "base/small_vector.h"

namespace sheen::hlsl {
namespace {

constexpr unsigned kFirstSlotBits = 13;
constexpr unsigned kGrowthBits = 1;
constexpr size_t kSlotsPerName = 2;

}  // namespace

Identifiers::Identifiers() : slots_(size_t{1} << kFirstSlotBits), hash_shift_(64 - kFirstSlotBits) {}

Identifier* Identifiers::intern(std::string_view text) {
  SmallVector<char, 128> padded{std::span(text)};
  padded.resize(padded.size() + NamePiece::kSize);
  return intern_padded(padded.data(), text.size());
}

size_t Identifiers::first_slot(std::string_view padded_text) const {
  uint64_t hash = 0;
  for (size_t at = 0; at < padded_text.size(); at += NamePiece::kSize) {
    hash = hash_piece(hash >> 16, NamePiece::load(padded_text.data() + at, padded_text.size() - at));
  }
  return hash >> hash_shift_;
}

Identifier* Identifiers::find_or_add(std::string_view padded_text) {
  for (size_t slot = first_slot(padded_text);; slot = (slot + 1) & (slots_.size() - 1)) {
    if (!slots_[slot]) return add(padded_text, slot);
    if (slots_[slot]->text == padded_text) return slots_[slot];
  }
}

Identifier* Identifiers::add(std::string_view text, size_t slot) {
  const size_t pieces = text.empty() ? 1 : (text.size() + NamePiece::kSize - 1) / NamePiece::kSize;
  char* memory = static_cast<char*>(arena_.allocate(sizeof(Identifier) + pieces * NamePiece::kSize));
  char* characters = memory + sizeof(Identifier);
  for (size_t at = 0; at < pieces * NamePiece::kSize; at += NamePiece::kSize) {
    const NamePiece piece = NamePiece::load(text.data() + at, text.size() - at);
    std::memcpy(characters + at, &piece, NamePiece::kSize);
  }
  auto* added = new (memory) Identifier{{characters, text.size()}};
  slots_[slot] = added;
  all_.push_back(added);
  if (all_.size() * kSlotsPerName <= slots_.size()) return added;

  slots_.assign(slots_.size() << kGrowthBits, nullptr);
  hash_shift_ -= kGrowthBits;
  const size_t mask = slots_.size() - 1;
  for (Identifier* known : all_) {
    size_t free = first_slot(known->text);
    while (slots_[free]) free = (free + 1) & mask;
    slots_[free] = known;
  }
  return added;
}

}  // namespace sheen::hlsl
