#include "hlsl/preprocess/directives.h"

#include <algorithm>
#include <charconv>

#include "base/limits.h"
#include "hlsl/preprocess/condition.h"
#include "hlsl/preprocess/scan_cache.h"

namespace sheen::hlsl {
namespace {

// The macro in `!defined NAME` or `!defined(NAME)`, or null.
Identifier* macro_tested_absent(Tokens line) {
  if (line.size() < 3 || line[0].kind != TokenKind::Exclaim || line[1].text() != "defined") return nullptr;
  const bool has_parentheses = line[2].kind == TokenKind::LeftParen;
  if (line.size() != (has_parentheses ? 5 : 3)) return nullptr;
  const Token& name = line[has_parentheses ? 3 : 2];
  return name.kind == TokenKind::Identifier ? name.identifier : nullptr;
}

}  // namespace

enum class Directives::Kind : uint8_t {
  If,
  Ifdef,
  Ifndef,
  Elif,
  Else,
  Endif,
  Define,
  Undef,
  Include,
  Line,
  Pragma,
  Error,
  Warning,
  Unknown,
};

Directives::Kind Directives::kind_of(const Token& name) {
  static constexpr std::string_view kNames[] = {"if",    "ifdef",   "ifndef", "elif",   "else",  "endif",  "define",
                                                "undef", "include", "line",   "pragma", "error", "warning"};
  static_assert(std::size(kNames) == static_cast<size_t>(Kind::Unknown));
  return static_cast<Kind>(std::ranges::find(kNames, name.text()) - kNames);
}

Directives::Directives(const PreprocessOptions& options, ScanContext& context, SourceFiles& files)
    : options_(options),
      context_(context),
      diagnostics_(context.diagnostics),
      files_(files),
      expander_(context, *this, options.expands_pasted_arguments),
      pragmas_(diagnostics_) {}

void Directives::run_prologue(std::string_view name, std::string_view text) {
  text = context_.padded_copy(text);
  scanner_ = Scanner(context_, text, context_.sources.add_file(name, text));
  // Only a comment that runs from one -D into the next can leave a token here.
  while (scanner_.next().kind == TokenKind::Hash && kind_of(scanner_.next_in_line()) == Kind::Define) {
    if (const std::optional<Token> macro = macro_name("define")) define_macro(context_, *macro, scanner_);
  }
}

void Directives::enter(const FoundFile& found, SourceLoc included_from) {
  const std::string_view text = found.file->text;
  if (outer_.size() == limits::kIncludeDepth) {
    diagnostics_.fatal(included_from, "includes are nested more than {} deep; does '{}' include itself?",
                       limits::kIncludeDepth, found.path);
  }
  text_entered_ += text.size();
  if (text_entered_ > limits::kSourceBytes) {
    constexpr size_t kExcerpt = 80;
    diagnostics_.fatal(included_from ? included_from : context_.sources.add_file(found.path, text.substr(0, kExcerpt)),
                       "the source and its includes exceed {} MiB", limits::kSourceBytes >> 20);
  }
  if (!include_stack_.empty()) {
    current_.scanner = scanner_;
    outer_.push_back(current_);
  }
  include_stack_.push_back(&found);
  const SourceLoc start = context_.sources.add_file(found.path, text, included_from);
  ScannedText* scanned = found.file->scanned;
  scanner_ = scanned ? Scanner(context_, *scanned, start) : Scanner(context_, text, start);
  pragmas_.continue_at(scanner_.loc());
  current_ = {{}, scanner_.peek().loc, conditionals_.size(), pragmas_.policy()};
}

bool Directives::leave() {
  for (; conditionals_.size() > current_.outer_conditionals; conditionals_.pop_back()) {
    diagnostics_.error(conditionals_.back().loc, "this conditional has no #endif");
  }
  if (outer_.empty()) return false;
  if (pragmas_.policy() != current_.first_policy) pragmas_.continue_at(outer_.back().scanner.loc());
  current_ = outer_.back();
  scanner_ = current_.scanner;
  outer_.pop_back();
  include_stack_.pop_back();
  return true;
}

Token Directives::next_in_file() {
  for (;;) {
    const Token token = scanner_.next();
    if (token.kind != TokenKind::Hash || !token.flags.has(TokenFlag::StartsLine)) return token;
    if (const Token name = Scanner(scanner_).next_in_line(); kind_of(name) == Kind::Pragma)
      diagnostics_.error(name.loc, "#pragma cannot stand within a macro's arguments; use _Pragma");
    const size_t messages = diagnostics_.list().size();
    run(token.loc);
    needs_streaming_ |= diagnostics_.list().size() != messages;
    if (expander_.has_pending()) return expander_.next_unexpanded();
  }
}

void Directives::run(SourceLoc hash) {
  const Token name = scanner_.next_in_line();
  switch (const Kind kind = kind_of(name)) {
    case Kind::If:
    case Kind::Ifdef:
    case Kind::Ifndef: return open_conditional(kind, name, hash);
    case Kind::Elif:
    case Kind::Else:
    case Kind::Endif:
      if (!enters_branch(kind, name)) skip_branches();
      return;
    case Kind::Define:
      if (const std::optional<Token> macro = macro_name("define")) define_macro(context_, *macro, scanner_);
      return;
    case Kind::Undef:
      if (const std::optional<Token> macro = macro_name("undef")) macro->identifier->macro = nullptr;
      return finish_line(name);
    case Kind::Include: return include(name);
    case Kind::Line: return renumber(expanded_line(), name.loc);
    case Kind::Error:
    case Kind::Warning: return report(kind, name);
    case Kind::Pragma:
    case Kind::Unknown: {
      TokenList line{name};
      scanner_.read_line(line);
      if (kind == Kind::Pragma) return pragma(Tokens(line).subspan(1), hash);
      // Other preprocessors leave `# 12 "file"`.
      if (name.kind == TokenKind::Number) return renumber(line, name.loc);
      if (name.kind != TokenKind::End) diagnostics_.error(name.loc, "unknown directive '#{}'", name.text());
    }
  }
}

std::optional<Token> Directives::macro_name(std::string_view directive) {
  const Token token = scanner_.next_in_line();
  if (token.kind == TokenKind::Identifier && token.text() != "defined") return token;
  diagnostics_.error(token.loc, "expected a macro's name after #{}", directive);
  scanner_.skip_line();
  return std::nullopt;
}

void Directives::finish_line(const Token& directive) {
  const Token extra = scanner_.next_in_line();
  if (extra.kind == TokenKind::End) return;
  diagnostics_.warning(Warning::ExtraTokens, extra.loc, "extra tokens at the end of #{}", directive.text());
  scanner_.skip_line();
}

TokenList Directives::expanded_line() {
  TokenList line;
  TokenList expanded;
  scanner_.read_line(line);
  expander_.expand_list(line, expanded);
  return expanded;
}

void Directives::open_conditional(Kind kind, const Token& name, SourceLoc hash) {
  Conditional conditional{name.loc};
  if (kind == Kind::If) {
    TokenList line;
    scanner_.read_line(line);
    conditional.was_taken = evaluate(line);
    conditional.guard = macro_tested_absent(line);
  } else if (const std::optional<Token> macro = macro_name(name.text())) {
    finish_line(name);
    conditional.was_taken = (macro->identifier->macro != nullptr) == (kind == Kind::Ifdef);
    if (kind == Kind::Ifndef) conditional.guard = macro->identifier;
  }
  if (hash != current_.first_token) conditional.guard = nullptr;
  conditionals_.push_back(conditional);
  if (!conditional.was_taken) skip_branches();
}

// Obeys `#elif`, `#else` or `#endif`, and says whether the text after it is live.
bool Directives::enters_branch(Kind kind, const Token& name) {
  if (kind != Kind::Elif) finish_line(name);
  if (conditionals_.size() == current_.outer_conditionals) {
    diagnostics_.error(name.loc, "#{} without #if", name.text());
    scanner_.skip_line();
    return true;
  }
  Conditional& conditional = conditionals_.back();
  if (kind == Kind::Endif) {
    if (conditional.guard && scanner_.peek().kind == TokenKind::End)
      include_stack_.back()->file->guard = conditional.guard;
    conditionals_.pop_back();
    return true;
  }
  if (conditional.has_else) diagnostics_.error(name.loc, "#{} after #else", name.text());
  conditional.has_else |= kind == Kind::Else;
  conditional.guard = nullptr;
  if (conditional.was_taken) return false;
  TokenList line;
  scanner_.read_line(line);
  conditional.was_taken = kind == Kind::Else || evaluate(line);
  return conditional.was_taken;
}

void Directives::skip_branches() {
  for (size_t depth = 0; scanner_.skip_to_directive();) {
    const Token name = scanner_.next_in_line();
    const Kind kind = kind_of(name);
    if (kind <= Kind::Ifndef) {
      ++depth;
    } else if (depth != 0) {
      if (kind == Kind::Endif) --depth;
    } else if (kind <= Kind::Endif && enters_branch(kind, name)) {
      return;
    }
  }
}

bool Directives::evaluate(Tokens line) {
  return evaluate_condition(line, scanner_.loc(), {expander_, diagnostics_, files_, include_stack_});
}

void Directives::include(const Token& name) {
  if (++include_count_ > limits::kIncludes)
    diagnostics_.fatal(name.loc, "files are included more than {} times", limits::kIncludes);
  TokenList operand;
  if (const std::optional<Token> header = scanner_.header_name()) {
    operand.push_back(*header);
    finish_line(name);
  } else {
    operand = expanded_line();
  }
  const std::optional<IncludeName> wanted = include_name(operand);
  if (!wanted) return diagnostics_.error(name.loc, "expected \"FILE\" or <FILE> after #include");
  const FoundFile& found = files_.open_include(*wanted, include_stack_);
  if (!found.file->is_once && !(found.file->guard && found.file->guard->macro)) enter(found, wanted->loc);
}

void Directives::renumber(Tokens operands, SourceLoc loc) {
  const std::string_view digits = operands.empty() ? "" : operands[0].text();
  uint32_t line = 0;
  const std::from_chars_result result = std::from_chars(digits.data(), digits.data() + digits.size(), line);
  const bool names_file = operands.size() > 1;
  if (result.ec != std::errc{} || result.ptr != digits.data() + digits.size() ||
      (names_file && operands[1].kind != TokenKind::String)) {
    return diagnostics_.error(loc, "expected a line number, and perhaps a \"FILE\", after #line");
  }
  if (options_.ignores_line_directives) return;
  const std::string_view file =
      names_file ? context_.arena.copy_text(unquote(operands[1].text())) : context_.sources.position(loc).file;
  context_.sources.renumber(scanner_.loc(), line, file);
}

void Directives::report(Kind kind, const Token& name) {
  TokenList line;
  scanner_.read_line(line);
  const std::string message = line.empty() ? format("#{}", name.text()) : spell(line);
  if (kind == Kind::Error) return diagnostics_.error(name.loc, "{}", message);
  diagnostics_.warning(Warning::WarningDirective, name.loc, "{}", message);
}

void Directives::run_pragma_operator(SourceLoc loc) {
  Token literal;
  const bool is_well_formed = expander_.next().kind == TokenKind::LeftParen &&
                              (literal = expander_.next()).kind == TokenKind::String &&
                              expander_.next().kind == TokenKind::RightParen;
  if (!is_well_formed) return diagnostics_.error(loc, "expected a string in parentheses after '_Pragma'");
  TokenList tokens;
  Scanner(context_, context_.padded_copy(unquote(literal.text())), loc).read_line(tokens);
  for (Token& token : tokens) token.loc = loc;
  const Digest before = pragmas_.history();
  pragma(tokens, loc);
  needs_streaming_ |= pragmas_.history() != before;  // All of one macro's pragmas have the same location.
}

void Directives::pragma(Tokens tokens, SourceLoc loc) {
  if (tokens.empty()) return;
  if (tokens[0].text() == "once") {
    if (include_stack_.size() == 1) diagnostics_.warning(Warning::Unnamed, loc, "'#pragma once' is in the main file");
    include_stack_.back()->file->is_once = true;
    return;
  }
  TokenList expanded{tokens[0]};
  if (Pragmas::expands_operands(tokens[0].text())) {
    expander_.expand_list(tokens.subspan(1), expanded);
    tokens = expanded;
  }
  pragmas_.apply(tokens);
  if (!options_.keeps_pragmas) return;
  const std::string_view line = context_.arena.copy_text(("#pragma " + spell(tokens)).substr(0, UINT16_MAX));
  Token token{TokenKind::Unknown, {}, static_cast<uint16_t>(line.size()), loc};
  token.characters = line.data();
  expander_.put_back(token);
}

}  // namespace sheen::hlsl
