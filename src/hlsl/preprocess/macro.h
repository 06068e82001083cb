// Macro definitions. Most are never used, so a body is scanned when it is first needed.
#pragma once

#include <cstdint>
#include <span>

#include "hlsl/preprocess/scanner.h"

namespace sheen::hlsl {

enum class MacroKind : uint8_t {
  Object,
  Function,
  // These expand to a value that the expander computes.
  Line,
  File,
  Counter,
  IncludeLevel,
  HasFeature,
  // These are operators, which count as defined and never expand.
  Pragma,
  HasInclude,
};

// One token of a body, with the `#` before it and the `##` after it folded in.
struct MacroPart {
  static constexpr uint32_t kNoParameter = UINT32_MAX;

  Token token;
  uint32_t parameter = kNoParameter;
  bool is_stringified = false;
  bool pastes_next = false;
};

struct Macro {
  MacroKind kind = MacroKind::Object;
  bool is_variadic = false;  // The last parameter takes the remaining arguments.
  bool is_active = false;    // Its expansion is being read, so its name does not expand.
  bool pastes = false;       // Its scanned body has a `##`.
  SourceLoc loc;
  std::span<Identifier*> parameters;
  std::string_view unscanned_body;
  SourceLoc body_loc;
  std::span<const MacroPart> scanned_body;
};

inline bool names_macro(const Token& token) { return token.kind == TokenKind::Identifier && token.identifier->macro; }

void define_builtin_macros(ScanContext& context);

// Reads what follows the name in a `#define`.
void define_macro(ScanContext& context, const Token& name, Scanner& scanner);

std::span<const MacroPart> macro_body(ScanContext& context, Macro& macro);

}  // namespace sheen::hlsl
