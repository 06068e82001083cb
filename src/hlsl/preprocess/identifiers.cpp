#include "hlsl/preprocess/identifiers.h"

#include "base/small_vector.h"

namespace sheen::hlsl {
namespace {

constexpr size_t kFirstSlotCount = 2048;

}  // namespace

Identifiers::Identifiers() : slots_(kFirstSlotCount) {}

Identifier* Identifiers::intern(std::string_view text) {
  SmallVector<char, 128> padded(text.size() + NamePiece::kSize, '\0');
  text.copy(padded.data(), text.size());
  return intern_padded(padded.data(), text.size());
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
  if (++count_ * 2 <= slots_.size()) return added;

  std::vector<Identifier*> old(slots_.size() * 4);
  old.swap(slots_);
  const size_t mask = slots_.size() - 1;
  for (Identifier* known : old) {
    if (!known) continue;
    size_t free = hash_name(known->text.data(), known->text.size()) & mask;
    while (slots_[free]) free = (free + 1) & mask;
    slots_[free] = known;
  }
  return added;
}

}  // namespace sheen::hlsl
