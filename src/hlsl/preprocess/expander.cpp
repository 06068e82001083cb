#include "hlsl/preprocess/expander.h"

#include <algorithm>

#include "base/limits.h"

namespace sheen::hlsl {
namespace {

constexpr TokenFlags kSpacing{TokenFlag::StartsLine, TokenFlag::FollowsSpace};

void copy_spacing(const Token& from, Token& to) {
  to.flags.remove(kSpacing);
  to.flags.add(from.flags & kSpacing);
}

// A long token counts as many, so that the text which macros make is bounded too.
size_t weight_of(Tokens tokens) {
  constexpr size_t kUsualBytes = 32;
  constexpr size_t kBytesPerToken = limits::kSourceBytes / limits::kTokensOfAllMacroUses;
  size_t weight = 0;
  for (const Token& token : tokens) weight += token.length <= kUsualBytes ? 1 : token.length / kBytesPerToken;
  return weight;
}

void append_escaped(std::string& literal, std::string_view text) {
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c;
  }
}

}  // namespace

// The arguments of one use. Each is expanded at most once, and only if the body asks.
class Expander::Arguments {
 public:
  void add_token(const Token& token) { written_.push_back(token); }
  void end_argument() { list_.push_back({list_.empty() ? 0 : list_.back().end, written_.size()}); }
  uint32_t count() const { return list_.size(); }

  Tokens written(uint32_t index) const {
    return {written_.data() + list_[index].begin, written_.data() + list_[index].end};
  }
  // Valid until the next call.
  Tokens expanded(uint32_t index, Expander& expander) {
    if (std::ranges::none_of(written(index), names_macro)) return written(index);
    Argument& argument = list_[index];
    if (!std::exchange(argument.is_expanded, true)) {
      argument.expanded_begin = expanded_.size();
      expander.expand_list(written(index), expanded_);
      argument.expanded_end = expanded_.size();
    }
    return {expanded_.data() + argument.expanded_begin, expanded_.data() + argument.expanded_end};
  }

 private:
  struct Argument {
    uint32_t begin;
    uint32_t end;
    uint32_t expanded_begin = 0;
    uint32_t expanded_end = 0;
    bool is_expanded = false;
  };

  SmallVector<Argument, 8> list_;
  TokenList written_;
  TokenList expanded_;
};

Token Expander::next_unexpanded() {
  if (!has_pending()) return file_.next_in_file();
  Token token = stack_.back();
  if (token.kind != TokenKind::End) stack_.pop_back();
  token.flags.add(TokenFlag::FromMacro);
  if (names_macro(token) && token.identifier->macro->is_active) token.flags.add(TokenFlag::NeverExpands);
  return token;
}

Token Expander::next() {
  Token token = next_unexpanded();
  while (try_expand(token)) token = next_unexpanded();
  return token;
}

bool Expander::expand_use(const Token& token) {
  if (token.flags.has(TokenFlag::NeverExpands)) return false;
  Macro& macro = *token.identifier->macro;
  if (macro.kind >= MacroKind::Pragma) return false;
  if (active_.empty() && substitution_depth_ == 0) {
    outermost_use_ = token;
    most_work_ = std::min<size_t>(work_ + limits::kTokensOfOneMacroUse, limits::kTokensOfAllMacroUses);
  }
  if (macro.kind == MacroKind::Object && !macro_body(context_, macro).empty() && !macro.pastes) {
    push_body(token, macro);
    return true;
  }

  TokenList result;
  Arguments arguments;
  if (macro.kind == MacroKind::Function) {
    if (!next_is_left_paren()) return false;
    if (!read_arguments(token, macro, arguments)) return true;
  }
  if (macro.kind <= MacroKind::Function) {
    context_.sources.add_macro_use(token.loc, macro.loc);
    substitute(token, macro, arguments, result);
  } else if (macro.kind == MacroKind::HasFeature) {
    if (!next_is_left_paren()) return false;
    result.push_back(has_feature(token));
  } else {
    result.push_back(builtin_value(macro.kind, token.loc));
  }

  if (result.empty()) {
    spend(1);
    (stack_.empty() ? spacing_ : stack_.back().flags).add((token.flags & kSpacing) | TokenFlag::FromMacro);
    return true;
  }
  copy_spacing(token, result[0]);
  activate(macro);
  push(result);
  return true;
}

void Expander::activate(Macro& macro) {
  macro.is_active = true;
  active_.push_back({&macro, stack_.size()});
}

// Most uses are of a body in which there is nothing to substitute.
void Expander::push_body(const Token& name, Macro& macro) {
  context_.sources.add_macro_use(name.loc, macro.loc);
  activate(macro);
  size_t weight = 0;
  for (auto part = macro.scanned_body.rbegin(); part != macro.scanned_body.rend(); ++part) {
    stack_.emplace_back(part->token).loc = name.loc;
    weight += weight_of({&part->token, 1});
  }
  copy_spacing(name, stack_.back());
  spend(weight);
}

void Expander::begin_list(Tokens tokens, SourceLoc end) {
  stack_.push_back({.loc = end});
  push(tokens);
}

void Expander::end_list() {
  while (next_unexpanded().kind != TokenKind::End) continue;
  stack_.pop_back();
}

void Expander::expand_list(Tokens tokens, TokenList& result) {
  begin_list(tokens, tokens.empty() ? SourceLoc{} : tokens.back().loc);
  for (Token token = next(); token.kind != TokenKind::End; token = next()) result.push_back(token);
  end_list();
}

bool Expander::next_is_left_paren() {
  return (stack_.empty() ? file_.peek_in_file() : stack_.back()).kind == TokenKind::LeftParen;
}

bool Expander::read_arguments(const Token& name, const Macro& macro, Arguments& arguments) {
  const size_t expected = macro.parameters.size();
  next_unexpanded();
  for (uint32_t depth = 0;;) {
    Token token = next_unexpanded();
    spend(1);
    if (token.kind == TokenKind::End) {
      context_.diagnostics.error(name.loc, "the arguments of macro '{}' have no closing ')'", name.text());
      return false;
    }
    if (token.kind == TokenKind::LeftParen) ++depth;
    if (token.kind == TokenKind::RightParen && depth-- == 0) break;
    const bool takes_commas = depth != 0 || (macro.is_variadic && arguments.count() + 1 == expected);
    if (token.kind == TokenKind::Comma && !takes_commas) {
      arguments.end_argument();
      continue;
    }
    if (token.flags.has(TokenFlag::StartsLine)) token.flags.add(TokenFlag::FollowsSpace);
    token.flags.remove(TokenFlag::StartsLine);
    arguments.add_token(token);
  }
  arguments.end_argument();

  if (macro.is_variadic && arguments.count() + 1 == expected) arguments.end_argument();
  if (arguments.count() == expected || (arguments.count() == 1 && arguments.written(0).empty() && expected == 0)) {
    return true;
  }
  const size_t least = expected - (macro.is_variadic ? 1 : 0);
  context_.diagnostics.error(name.loc, "macro '{}' takes {}{} argument{}, but was given {}", name.text(),
                             macro.is_variadic ? "at least " : "", least, least == 1 ? "" : "s", arguments.count());
  context_.diagnostics.note(macro.loc, "it is defined here");
  return false;
}

void Expander::substitute(const Token& name, Macro& macro, Arguments& arguments, TokenList& result) {
  if (++substitution_depth_ > limits::kMacroArgumentDepth) {
    context_.diagnostics.fatal(name.loc, "macro arguments are nested more than {} deep", limits::kMacroArgumentDepth);
  }
  bool follows_paste = false;
  bool has_left_operand = false;
  TokenFlags spacing;  // An empty argument passes its own on.
  for (const MacroPart& part : macro_body(context_, macro)) {
    Token single = part.is_stringified ? stringify(arguments.written(part.parameter), name.loc) : part.token;
    single.loc = name.loc;
    Tokens tokens{&single, 1};
    if (part.parameter != MacroPart::kNoParameter && !part.is_stringified) {
      const bool as_written = (follows_paste || part.pastes_next) && !expands_pasted_arguments_;
      tokens = as_written ? arguments.written(part.parameter) : arguments.expanded(part.parameter, *this);
    }
    if (!follows_paste) spacing.add(part.token.flags);

    const bool is_variable_arguments = macro.is_variadic && part.parameter == macro.parameters.size() - 1;
    const bool pastes = follows_paste && has_left_operand;
    has_left_operand = pastes || !tokens.empty();
    if (pastes && is_variable_arguments && result.back().kind == TokenKind::Comma) {
      // `, ## __VA_ARGS__` pastes nothing, and drops the comma if nothing follows it.
      if (tokens.empty()) result.pop_back();
      has_left_operand = !tokens.empty();
      result.append(tokens);
    } else if (pastes && !tokens.empty() && paste(result.back(), tokens[0], name.loc)) {
      result.append(tokens.subspan(1));
    } else if (!tokens.empty()) {
      result.append(tokens);
      copy_spacing({.flags = std::exchange(spacing, {})}, result[result.size() - tokens.size()]);
    }
    spend(std::max<size_t>(weight_of(tokens), 1));
    follows_paste = part.pastes_next;
  }
  --substitution_depth_;
}

Token Expander::stringify(Tokens tokens, SourceLoc loc) {
  std::string literal = "\"";
  for (const Token& token : tokens) {
    if (literal.size() > limits::kTokenBytes) break;  // Which is an error below.
    if (&token != tokens.data() && token.flags.has(TokenFlag::FollowsSpace)) literal += ' ';
    if (token.kind == TokenKind::String || token.kind == TokenKind::Character) {
      append_escaped(literal, token.text());
    } else {
      literal += token.text();
    }
  }
  return make_literal(TokenKind::String, literal + '"', loc);
}

bool Expander::paste(Token& left, const Token& right, SourceLoc loc) {
  const std::string text = std::string(left.text()).append(right.text());
  spend(text.size());
  Token pasted;
  if (text != "/*") pasted = Scanner(context_, context_.padded_copy(text), loc).next();
  if (pasted.length != text.size() || pasted.kind == TokenKind::Unknown) {
    context_.diagnostics.error(loc, "pasting gives '{}', which is not one token", text);
    return false;
  }
  copy_spacing(left, pasted);
  left = pasted;
  return true;
}

Token Expander::builtin_value(MacroKind kind, SourceLoc loc) {
  if (kind == MacroKind::File) {
    std::string literal = "\"";
    append_escaped(literal, context_.sources.position(loc).file);
    return make_literal(TokenKind::String, literal + '"', loc);
  }
  const size_t value = kind == MacroKind::Line      ? context_.sources.position(loc).line
                       : kind == MacroKind::Counter ? counter_++
                                                    : file_.include_level();
  return make_literal(TokenKind::Number, std::to_string(value), loc);
}

// Takes the operand. Of all that clang can be asked, one feature is HLSL's.
Token Expander::has_feature(const Token& use) {
  bool is_present = false;
  Token token = next_unexpanded();
  for (; token.kind != TokenKind::RightParen && token.kind != TokenKind::End; token = next_unexpanded())
    is_present |= token.kind == TokenKind::Identifier && token.text() == "hlsl_vk_buffer_pointer" &&
                  context_.identifiers.intern("__spirv__")->macro;
  if (token.kind == TokenKind::End) {
    context_.diagnostics.error(use.loc, "'{}' lacks its closing bracket", use.text());
    put_back(token);
  }
  return make_literal(TokenKind::Number, is_present ? "1" : "0", use.loc);
}

Token Expander::make_literal(TokenKind kind, std::string_view text, SourceLoc loc) {
  if (text.size() > limits::kTokenBytes)
    context_.diagnostics.fatal(loc, "this makes a string of over {} bytes", limits::kTokenBytes);
  spend(text.size());
  Token token{kind, {}, static_cast<uint16_t>(text.size()), loc};
  token.characters = context_.arena.copy_text(text).data();
  return token;
}

void Expander::push(Tokens tokens) { stack_.insert(stack_.end(), tokens.rbegin(), tokens.rend()); }

void Expander::spend(size_t work) {
  work_ += work;
  if (work_ <= most_work_) return;
  if (work_ > limits::kTokensOfAllMacroUses) {
    context_.diagnostics.fatal(outermost_use_.loc, "expanding the source's macros takes more than {} tokens",
                               limits::kTokensOfAllMacroUses);
  }
  context_.diagnostics.fatal(outermost_use_.loc, "expanding '{}' takes more than {} tokens", outermost_use_.text(),
                             limits::kTokensOfOneMacroUse);
}

}  // namespace sheen::hlsl
