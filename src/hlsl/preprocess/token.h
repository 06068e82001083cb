// Tokens, and the one entry that every spelling of a name shares.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/flags.h"
#include "base/source.h"

namespace sheen::hlsl {

struct Macro;
struct Binding;
enum class Keyword : uint8_t;

// What a name is to the runs of a ScanCache.
enum class RunRole : uint8_t { None, Inside, Watched };

// A name is hashed once, by the scanner. Later phases keep what they know of it here.
struct Identifier {
  std::string_view text;
  Macro* macro = nullptr;
  Binding* binding = nullptr;     // The checker's innermost declaration of the name.
  Keyword keyword{};              // The parser's; zero for a plain name.
  bool builtins_checked = false;  // The checker has looked for the name in the built-in tables.
  RunRole role = RunRole::None;
};

class Identifiers {
 public:
  Identifiers();

  Identifier* intern(std::string_view text);
  // For text that is followed by at least sixteen readable bytes. Defined in identifiers.h.
  inline Identifier* intern_padded(const char* text, size_t length);
  // In the order of their making. Interning invalidates it.
  const std::vector<Identifier*>& all() const { return all_; }

 private:
  size_t first_slot(std::string_view padded_text) const;
  Identifier* find_or_add(std::string_view padded_text);
  Identifier* add(std::string_view text, size_t slot);

  Arena arena_;  // Each name's characters follow its entry, padded with zeros to a multiple of sixteen.
  std::vector<Identifier*> slots_;
  unsigned hash_shift_;
  std::vector<Identifier*> all_;
};

enum class TokenKind : uint8_t {
#define TOKEN(id, spelling) id,
#include "hlsl/preprocess/tokens.def"
#undef TOKEN
};

inline constexpr std::string_view kTokenSpellings[] = {
#define TOKEN(id, spelling) spelling,
#include "hlsl/preprocess/tokens.def"
#undef TOKEN
};
constexpr std::string_view spelling(TokenKind kind) { return kTokenSpellings[static_cast<size_t>(kind)]; }

enum class TokenFlag : uint8_t {
  StartsLine,
  FollowsSpace,
  NeverExpands,
  PackRowMajor,     // `#pragma pack_matrix` was in force.
  PackColumnMajor,  // Likewise.
  FromMacro,        // Or it follows a macro that gave nothing.
};

// A token from a macro's body has the location of the macro's use; one from an argument keeps its own.
struct Token {
  TokenKind kind = TokenKind::End;
  Flags<TokenFlag, uint8_t> flags;
  uint16_t length = 0;
  SourceLoc loc;
  union {
    Identifier* identifier = nullptr;  // Identifier.
    const char* characters;            // Number, String and Character, quotes included, and Unknown.
    const Token* run;                  // Run: `length` tokens, whose locations count from `loc`.
  };

  // Whether it has `characters`.
  bool is_spelled() const { return kind > TokenKind::Identifier && kind <= TokenKind::Unknown; }
  std::string_view text() const {
    if (kind == TokenKind::Identifier) return identifier->text;
    return is_spelled() ? std::string_view{characters, length} : spelling(kind);
  }
};
static_assert(sizeof(Token) == 16);

}  // namespace sheen::hlsl
