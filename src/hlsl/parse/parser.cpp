// The parser's entry point, and its tools for tokens and for errors.
#include "hlsl/parse/parser.h"

#include "hlsl/front_end.h"

namespace sheen::hlsl {
namespace {

constexpr std::pair<std::string_view, Keyword> kKeywords[] = {
#define MODIFIER(id, spelling, is_reserved) {spelling, Keyword::id},
#define KEYWORD(id, spelling) {spelling, Keyword::id},
#define RESERVED(spelling) {spelling, Keyword::Reserved},
#include "base/limits.h"
#include "hlsl/syntax/keywords.def"
    {"Technique", Keyword::Technique},
    {"technique10", Keyword::Technique},
    {"technique11", Keyword::Technique},
};

}  // namespace

void declare_keywords(Identifiers& identifiers) {
  for (const auto& [spelling, keyword] : kKeywords) identifiers.intern(spelling)->keyword = keyword;
}

void parse(Preprocessor& preprocessor, Identifiers& identifiers, const LanguageOptions& options, Program& program,
           Diagnostics& diagnostics) {
  declare_keywords(identifiers);
  Context context{options, identifiers, program, diagnostics};
  Parser parser{context, preprocessor};
  while (parser.parse_next()) {
  }
  parser.finish();
}

Parser::Parser(Context& context, TokenSource& tokens) : context_(context), cursor_(tokens) {
  context.instantiator = this;
}

bool Parser::parse_next() {
  if (at(TokenKind::End)) return false;
  const auto level = descend();
  at(TokenKind::RightBrace) ? context_.report(take(), "this '}' closes nothing") : parse_global_declaration();
  return true;
}

void Parser::finish() {
  parse_wanted_bodies();
  try_unused_templates();
}

Parser::Block::Block(Context& context)
    : context_(context), scope_(context.names.add_scope(ScopeKind::Block, context.at.scope)) {
  context.at.scope = scope_;
}

Parser::Block::~Block() {
  context_.names.close_block(scope_);
  context_.at.scope = scope_->parent;
}

Identifier* Parser::expect_name(std::string_view what) {
  if (!at_name()) fail_expecting(what);
  Identifier* name = cursor_.token().identifier;
  cursor_.advance();
  return name;
}

void Parser::report_missing(TokenKind wanted) {
  const bool ends_line = cursor_.token().flags.has(TokenFlag::StartsLine) || at(TokenKind::RightBrace);
  if (wanted != TokenKind::Semicolon || !ends_line) fail_expecting(format("'{}'", spelling(wanted)));
  context_.error(cursor_.previous_loc(), "expected ';' after this");
}

void Parser::fail(SourceLoc at, const std::string& message) {
  context_.report(at, message);
  throw SyntaxError{};
}

void Parser::fail_expecting(std::string_view what) {
  const std::string_view found = cursor_.token().text();
  if (at(Keyword::Reserved)) fail(loc(), format("'{}' is reserved, and not part of HLSL", found));
  if (at(TokenKind::End)) fail(cursor_.previous_loc(), format("expected {} before the end of the file", what));
  fail(loc(), format("expected {}, not {}'{}'", what, is_free(keyword()) ? "" : "the keyword ", found));
}

void Parser::check_depth(uint32_t depth) const {
  if (depth > limits::kNesting)
    context_.diagnostics.fatal(loc(), "the source is nested more than {} deep", limits::kNesting);
}

Override<uint32_t> Parser::descend() {
  check_depth(depth_ + 1);
  return {depth_, depth_ + 1};
}

// From a `(` or a `{` to just past its match.
void Parser::skip_brackets() {
  const TokenKind open = kind();
  const TokenKind close = open == TokenKind::LeftParen ? TokenKind::RightParen : TokenKind::RightBrace;
  const SourceLoc start = loc();
  int depth = 0;
  do {
    if (at(TokenKind::End)) fail(start, format("this '{}' is never closed", spelling(open)));
    depth += (at(open) ? 1 : 0) - (at(close) ? 1 : 0);
    cursor_.advance();
  } while (depth > 0);
}

// Up to the comma, semicolon or closing bracket after an expression.
void Parser::skip_list_item() {
  while (!at(TokenKind::Comma) && !at(TokenKind::Semicolon) && !at(TokenKind::RightParen) && !at_closing_brace())
    at(TokenKind::LeftParen) || at(TokenKind::LeftBrace) ? skip_brackets() : cursor_.advance();
}

// Past one statement or declaration. Its round brackets may not match, so only those of a `for` are counted.
void Parser::skip_construct() {
  int braces = 0;
  int header = 0;
  for (; !at(TokenKind::End); cursor_.advance()) {
    if (at(TokenKind::LeftBrace)) {
      ++braces;
      header = 0;
    } else if (at(TokenKind::RightBrace) && braces-- == 0) {
      return;
    } else if (braces == 0 && at(Keyword::For)) {
      header = 1;
    } else if (header != 0 && at(TokenKind::LeftParen)) {
      ++header;
    } else if (header != 0 && at(TokenKind::RightParen) && --header == 1) {
      header = 0;
    }
    const bool may_end = at(TokenKind::Semicolon) || at(TokenKind::RightBrace);
    if (may_end && braces == 0 && header == 0 && !next_is(Keyword::Else)) return cursor_.advance();
  }
}

}  // namespace sheen::hlsl
