#include "hlsl/preprocess/macro.h"

#include <algorithm>

#include "base/limits.h"
#include "hlsl/preprocess/scan_cache.h"

namespace sheen::hlsl {
namespace {

struct BuiltinMacro {
  std::string_view name;
  MacroKind kind;
};

constexpr BuiltinMacro kBuiltinMacros[] = {
    {"__LINE__", MacroKind::Line},
    {"__FILE__", MacroKind::File},
    {"__COUNTER__", MacroKind::Counter},
    {"__INCLUDE_LEVEL__", MacroKind::IncludeLevel},
    {"_Pragma", MacroKind::Pragma},
    {"__has_include", MacroKind::HasInclude},
    {"__has_attribute", MacroKind::HasFeature},
    {"__has_builtin", MacroKind::HasFeature},
    {"__has_cpp_attribute", MacroKind::HasFeature},
    {"__has_declspec_attribute", MacroKind::HasFeature},
    {"__has_extension", MacroKind::HasFeature},
    {"__has_feature", MacroKind::HasFeature},
    {"__has_warning", MacroKind::HasFeature},
};

// Reads from after the `(` to after the `)`.
bool read_parameters(ScanContext& context, Scanner& scanner, Macro& macro) {
  SmallVector<Identifier*> names;
  Token token = scanner.next_in_line();
  for (bool more = token.kind != TokenKind::RightParen; more;) {
    if (token.kind == TokenKind::Ellipsis) {
      names.push_back(context.identifiers.intern("__VA_ARGS__"));
    } else if (token.kind != TokenKind::Identifier) {
      context.diagnostics.error(token.loc, "expected the name of a macro parameter");
      return false;
    } else if (std::ranges::find(names, token.identifier) != names.end()) {
      context.diagnostics.error(token.loc, "the macro already has a parameter named '{}'", token.text());
      return false;
    } else if (names.size() == limits::kMacroParameters) {
      context.diagnostics.fatal(token.loc, "a macro has at most {} parameters", limits::kMacroParameters);
    } else {
      names.push_back(token.identifier);
      token = scanner.next_in_line();
    }
    macro.is_variadic = token.kind == TokenKind::Ellipsis;
    if (macro.is_variadic) token = scanner.next_in_line();
    more = token.kind == TokenKind::Comma && !macro.is_variadic;
    if (more) token = scanner.next_in_line();
  }
  if (token.kind != TokenKind::RightParen) {
    context.diagnostics.error(token.loc, "expected ')' after the macro's parameters");
    return false;
  }
  macro.parameters = context.arena.copy(names);
  return true;
}

uint32_t parameter_index(const Macro& macro, const Token& token) {
  if (token.kind != TokenKind::Identifier) return MacroPart::kNoParameter;
  const auto found = std::ranges::find(macro.parameters, token.identifier);
  if (found == macro.parameters.end()) return MacroPart::kNoParameter;
  return static_cast<uint32_t>(found - macro.parameters.begin());
}

bool scan_body(ScanContext& context, Macro& macro) {
  // The body still lies in its file, where the end of its line stops the scanner.
  TokenList tokens;
  Scanner(context, std::exchange(macro.unscanned_body, {}), macro.body_loc).read_line(tokens);
  SmallVector<MacroPart> parts;
  for (uint32_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const bool is_last = i + 1 == tokens.size();
    if (token.kind == TokenKind::HashHash) {
      if (parts.empty() || is_last) {
        context.diagnostics.error(token.loc, "'##' needs a token on each side");
        return false;
      }
      parts.back().pastes_next = macro.pastes = true;
    } else if (token.kind == TokenKind::Hash && macro.kind == MacroKind::Function) {
      const uint32_t parameter = is_last ? MacroPart::kNoParameter : parameter_index(macro, tokens[++i]);
      if (parameter == MacroPart::kNoParameter) {
        context.diagnostics.error(token.loc, "'#' must be followed by a macro parameter");
        return false;
      }
      parts.push_back({token, parameter, true});
    } else {
      parts.push_back({token, parameter_index(macro, token)});
    }
  }
  if (!parts.empty()) parts[0].token.flags = {};
  macro.scanned_body = context.arena.copy(parts);
  return true;
}

bool are_same(ScanContext& context, Macro& left, Macro& right) {
  const auto same_part = [](const MacroPart& a, const MacroPart& b) {
    return a.token.text() == b.token.text() && a.token.flags == b.token.flags && a.parameter == b.parameter &&
           a.pastes_next == b.pastes_next;
  };
  return left.kind == right.kind && left.is_variadic == right.is_variadic &&
         std::ranges::equal(left.parameters, right.parameters) &&
         std::ranges::equal(macro_body(context, left), macro_body(context, right), same_part);
}

void attach(ScanContext& context, Identifier* name, const Macro& macro) {
  name->macro = context.arena.make<Macro>(macro);
  if (context.cache) context.cache->note_macro(name);
}

}  // namespace

void define_builtin_macros(ScanContext& context) {
  for (const BuiltinMacro& builtin : kBuiltinMacros)
    attach(context, context.identifiers.intern(builtin.name), {builtin.kind});
}

void define_macro(ScanContext& context, const Token& name, Scanner& scanner) {
  Macro macro{.loc = name.loc};
  bool is_valid = true;
  if (scanner.skip_adjacent_left_paren()) {
    macro.kind = MacroKind::Function;
    is_valid = read_parameters(context, scanner, macro);
  }
  macro.body_loc = scanner.loc();
  macro.unscanned_body = scanner.skip_line();
  // Only `#` and `##` can make a body wrong, and that is an error whether or not the macro is used.
  const bool may_be_wrong = macro.unscanned_body.find('#') != std::string_view::npos;
  if (!is_valid || (may_be_wrong && !scan_body(context, macro))) return;

  Macro* defined = name.identifier->macro;
  if (defined && !are_same(context, *defined, macro)) {
    context.diagnostics.warning(Warning::MacroRedefined, name.loc, "'{}' macro redefined", name.text());
    if (defined->loc) context.diagnostics.note(defined->loc, "the previous definition is here");
  }
  attach(context, name.identifier, macro);
}

std::span<const MacroPart> macro_body(ScanContext& context, Macro& macro) {
  if (!macro.unscanned_body.empty()) scan_body(context, macro);
  return macro.scanned_body;
}

}  // namespace sheen::hlsl
