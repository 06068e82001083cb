// The words of keywords.def.
#pragma once

#include <cstdint>
#include <string_view>

#include "hlsl/syntax/declarations.h"

namespace sheen::hlsl {

// The modifiers come first, in Modifier's order.
enum class Keyword : uint8_t {
  None,
#define MODIFIER(id, ...) id,
#define KEYWORD(id, ...) id,
#include "hlsl/syntax/keywords.def"
  Reserved,
};

struct ModifierInfo {
  std::string_view spelling;
  bool is_reserved;
};

inline constexpr ModifierInfo kModifiers[] = {
#define MODIFIER(id, spelling, is_reserved) {spelling, is_reserved},
#include "hlsl/syntax/keywords.def"
};
constexpr const ModifierInfo& info(Modifier modifier) { return kModifiers[static_cast<size_t>(modifier)]; }

constexpr bool is_modifier(Keyword keyword) { return static_cast<size_t>(keyword) - 1 < std::size(kModifiers); }
constexpr Modifier modifier_of(Keyword keyword) { return static_cast<Modifier>(static_cast<size_t>(keyword) - 1); }
// Whether a declaration may take the word as its name.
constexpr bool is_free(Keyword keyword) {
  return keyword == Keyword::None || (is_modifier(keyword) && !info(modifier_of(keyword)).is_reserved);
}

}  // namespace sheen::hlsl
