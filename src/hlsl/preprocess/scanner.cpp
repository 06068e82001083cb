#include "hlsl/preprocess/scanner.h"

#include <utf8/unchecked.h>

#include <array>
#include <iterator>

#include "base/limits.h"
#include "hlsl/preprocess/byte_block.h"
#include "hlsl/preprocess/identifiers.h"

namespace sheen::hlsl {
namespace {

// What a character can begin.
enum class Start : uint8_t { Unusual, Word, Number, Single, Operator, Slash, Dot, Blank, Newline };

struct Character {
  Start start = Start::Unusual;
  // Its punctuators, such as `<`, `<=`, `<<` and `<<=`; End where there is none.
  TokenKind alone{};
  TokenKind with_equal{};
  TokenKind doubled{};
  TokenKind doubled_with_equal{};
};

constexpr std::array<Character, 256> kCharacters = [] {
  std::array<Character, 256> table{};
  for (size_t i = static_cast<size_t>(TokenKind::Unknown) + 1; i < std::size(kTokenSpellings); ++i) {
    const std::string_view text = kTokenSpellings[i];
    const auto kind = static_cast<TokenKind>(i);
    Character& row = table[text[0]];
    if (row.start != Start::Operator) row.start = text.size() == 1 ? Start::Single : Start::Operator;
    if (text.size() == 1) {
      row.alone = kind;
    } else if (text.back() == '=') {
      (text.size() == 2 ? row.with_equal : row.doubled_with_equal) = kind;
    } else if (text.size() == 2 && text[1] == text[0]) {
      row.doubled = kind;
    }
  }
  for (int c = 'a'; c <= 'z'; ++c) table[c].start = table[c - 'a' + 'A'].start = Start::Word;
  for (int c = '0'; c <= '9'; ++c) table[c].start = Start::Number;
  table['_'].start = table['$'].start = Start::Word;
  table[' '].start = table['\t'].start = table['\v'].start = table['\f'].start = Start::Blank;
  table['\n'].start = table['\r'].start = Start::Newline;
  table['/'].start = Start::Slash;
  table['.'].start = Start::Dot;
  return table;
}();

const Character& character(char c) { return kCharacters[static_cast<uint8_t>(c)]; }
bool is_blank(char c) { return character(c).start == Start::Blank; }
bool is_newline(char c) { return c == '\n' || c == '\r'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_ascii(char c) { return static_cast<uint8_t>(c) < 0x80; }

// Passes a backslash and the line break after it. Gives null if there is no such pair at `at`.
const char* skip_splice(const char* at) {
  if (*at != '\\') return nullptr;
  at = skip_all<' ', '\t'>(at + 1);
  if (!is_newline(*at)) return nullptr;
  return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

struct WideCharacter {
  enum Kind : uint8_t { Letter, Space, Other } kind;
  size_t size;
};

// A character outside ASCII, or one byte that is not UTF-8.
WideCharacter wide_character(const char* at) {
  constexpr int kLongestSequence = 4;
  if (utf8::find_invalid(at, at + kLongestSequence) == at) return {WideCharacter::Other, 1};
  const char* after = at;
  const uint32_t code = utf8::unchecked::next(after);
  const auto size = static_cast<size_t>(after - at);
  // No-break, typographic and ideographic spaces, and the byte-order mark that joining two files leaves.
  if (code == 0xa0 || (code >= 0x2000 && code <= 0x200b) || code == 0x202f || code == 0x3000 || code == 0xfeff) {
    return {WideCharacter::Space, size};
  }
  const bool is_symbol = code < 0xc0 || code == 0xd7 || code == 0xf7 || (code >= 0x2000 && code < 0x2c00);
  return {is_symbol ? WideCharacter::Other : WideCharacter::Letter, size};
}

inline const char* ascii_word_end(const char* at) {
  for (;; at += ByteBlock::kSize) {
    const ByteBlock block(at);
    const unsigned length =
        (block.between('a', 'z') | block.between('A', 'Z') | block.between('0', '9') | block.is<'_', '$'>())
            .first_clear();
    if (length < ByteBlock::kSize) return at + length;
  }
}

const char* wide_word_end(const char* at) {
  while (!is_ascii(*at)) {
    const WideCharacter wide = wide_character(at);
    if (wide.kind != WideCharacter::Letter) break;
    at = ascii_word_end(at + wide.size);
  }
  return at;
}

const char* number_end(const char* at) {
  const char exponent = at[0] == '0' && (at[1] | ' ') == 'x' ? 'p' : 'e';
  for (;;) {
    at = ascii_word_end(at);
    const bool is_exponent_sign = (*at == '+' || *at == '-') && (at[-1] | ' ') == exponent;
    const bool is_infinity = *at == '#' && std::string_view(at, 4) == "#INF";  // 1.#INF
    if (*at != '.' && !is_exponent_sign && !is_infinity) return at;
    ++at;
  }
}

inline const char* scan_operator(const char* at, TokenKind& kind) {
  const Character& row = character(*at);
  if (at[1] == '=' && row.with_equal != TokenKind::End) {
    kind = row.with_equal;
    return at + 2;
  }
  if (at[1] == at[0] && row.doubled != TokenKind::End) {
    const bool assigns = at[2] == '=' && row.doubled_with_equal != TokenKind::End;
    kind = assigns ? row.doubled_with_equal : row.doubled;
    return at + (assigns ? 3 : 2);
  }
  const bool is_arrow = at[0] == '-' && at[1] == '>';
  kind = is_arrow ? TokenKind::Arrow : row.alone;
  return at + (is_arrow ? 2 : 1);
}

inline const char* scan_number(const char* at, Token& token) {
  token.kind = TokenKind::Number;
  token.characters = at;
  return number_end(at);
}

inline const char* scan_dot(const char* at, Token& token) {
  if (is_digit(at[1])) return scan_number(at, token);
  const bool is_ellipsis = at[1] == '.' && at[2] == '.';
  token.kind = is_ellipsis ? TokenKind::Ellipsis : TokenKind::Dot;
  return at + (is_ellipsis ? 3 : 1);
}

// The closing quote, or else where the line ends or is spliced.
const char* find_closing_quote(const char* at, char quote) {
  for (;; ++at) {
    at = find_first<'"', '\'', '\\', '\n', '\r'>(at);
    if (*at == quote || *at == '\0' || is_newline(*at) || skip_splice(at)) return at;
    if (*at == '\\' && at[1] != '\0' && !skip_splice(at + 1)) ++at;
  }
}

// Passes one character that is blank but not common, or gives null.
const char* skip_unusual_blank(const char* at) {
  constexpr char kDosEndOfFile = '\x1a';
  if (*at == kDosEndOfFile) return at + 1;
  if (is_ascii(*at)) return nullptr;
  const WideCharacter wide = wide_character(at);
  return wide.kind == WideCharacter::Space ? at + wide.size : nullptr;
}

}  // namespace

std::string_view ScanContext::padded_copy(std::string_view text) {
  const std::span<char> copy = arena.make_array<char>(text.size() + kScanPadding);
  text.copy(copy.data(), text.size());
  return {copy.data(), text.size()};
}

Scanner::Scanner(ScanContext& context, std::string_view padded_text, SourceLoc start)
    : context_(&context),
      begin_(padded_text.data()),
      cursor_(begin_),
      end_(begin_ + padded_text.size()),
      start_(start) {}

[[gnu::always_inline]] inline const char* Scanner::scan_word(const char* at, Token& token) {
  const char* end = ascii_word_end(at);
  if (!is_ascii(*end)) [[unlikely]] {
    end = wide_word_end(end);
  }
  token.kind = TokenKind::Identifier;
  token.identifier = context_->identifiers.intern_padded(at, end - at);
  return end;
}

template <bool kWithinLine>
[[gnu::always_inline]] inline const char* Scanner::scan(const char* at, TokenFlags flags, Token& token) {
  const char* end = nullptr;
  for (;;) {
    // One space is too common, and too hard to predict, for a branch.
    const bool has_space = *at == ' ';
    at += has_space;
    flags.add(has_space ? TokenFlag::FollowsSpace : TokenFlags{});
    const Character& first = character(*at);
    if (first.start == Start::Word) {
      end = scan_word(at, token);
    } else if (first.start == Start::Single) {
      token.kind = first.alone;
      end = at + 1;
    } else if (first.start == Start::Newline && !kWithinLine) {
      at = skip_all<' ', '\t', '\n', '\r'>(at + 1);
      flags.add(TokenFlag::StartsLine);
      continue;
    } else if (first.start == Start::Slash && (at[1] == '/' || at[1] == '*')) {
      at = at[1] == '/' ? skip_line_comment(at) : skip_block_comment(at);
      flags.add(TokenFlag::FollowsSpace);
      continue;
    } else if (first.start == Start::Operator || first.start == Start::Slash) {
      end = scan_operator(at, token.kind);
    } else if (first.start == Start::Dot) {
      end = scan_dot(at, token);
    } else if (first.start == Start::Number) {
      end = scan_number(at, token);
    } else if (const char* after_blank = is_blank(*at) ? skip_all<' ', '\t'>(at + 1) : skip_unusual_blank(at)) {
      at = after_blank;
      flags.add(TokenFlag::FollowsSpace);
      continue;
    } else if (const char* after_splice = skip_splice(at)) {
      at = after_splice;
      continue;
    } else {
      end = scan_unusual(at, token);
    }
    break;
  }
  token.flags = flags;
  token.loc = loc_of(at);
  token.length = static_cast<uint16_t>(end - at);
  if (end - at > limits::kTokenBytes) [[unlikely]] {
    context_->diagnostics.fatal(token.loc, "this token is longer than {} bytes", limits::kTokenBytes);
  }
  return *end == '\\' ? scan_spliced(at, end, token) : end;
}

// Quotes, characters outside ASCII, stray characters, and the end of the line or the text.
const char* Scanner::scan_unusual(const char* at, Token& token) {
  token.characters = at;
  token.kind = TokenKind::Unknown;
  if (at == end_ || is_newline(*at)) {
    token.kind = TokenKind::End;
    return at;
  }
  if (*at == '\0') {
    context_->diagnostics.fatal(loc_of(at), "null character in the source; UTF-16 needs a byte-order mark");
  }
  if (*at == '"' || *at == '\'') {
    const char* end = find_closing_quote(at + 1, *at);
    if (*end != *at) return end;
    token.kind = *at == '"' ? TokenKind::String : TokenKind::Character;
    return end + 1;
  }
  if (is_ascii(*at)) return at + 1;
  const WideCharacter wide = wide_character(at);
  return wide.kind == WideCharacter::Letter ? scan_word(at, token) : at + wide.size;
}

// A token that ends at a splice may go on after it. Scans it again from a copy with the lines joined.
const char* Scanner::scan_spliced(const char* start, const char* splice, Token& token) {
  if (character(*start).start == Start::Single) return splice;
  std::string joined(start, splice);
  const char* end = splice;
  while (const char* line = skip_splice(end)) {
    const char* line_end = find_first<'\\', '\n', '\r'>(line);
    while (*line_end == '\\' && !skip_splice(line_end)) line_end = find_first<'\\', '\n', '\r'>(line_end + 1);
    joined.append(line, line_end);
    const size_t size = joined.size();
    joined.append(kScanPadding, '\0');
    Token longer = Scanner(*context_, {joined.data(), size}, token.loc).next();
    joined.resize(size);
    if (longer.loc != token.loc || longer.length < token.length) break;  // The pieces open a comment.
    if (longer.kind != TokenKind::Identifier) longer.characters = context_->arena.copy_text(longer.text()).data();
    longer.flags = token.flags;
    token = longer;
    end = line_end - (size - token.length);
    if (end != line_end) break;
  }
  return end;
}

Token* Scanner::scan_plain(Token* out, Token* end) {
  const char* at = cursor_;
  TokenFlags flags = at == begin_ ? TokenFlag::StartsLine : TokenFlags{};
  for (; out != end; ++out, flags = {}) {
    at = scan<false>(at, flags, *out);
    if (out->kind == TokenKind::Identifier) {
      if (out->identifier->macro) break;
    } else if (out->kind == TokenKind::End || (out->kind == TokenKind::Hash && out->flags.has(TokenFlag::StartsLine))) {
      break;
    }
  }
  cursor_ = at;
  return out;
}

Token Scanner::next() {
  Token token;
  scan_plain(&token, &token + 1);
  return token;
}

Token Scanner::next_in_line() {
  Token token;
  cursor_ = scan<true>(cursor_, {}, token);
  return token;
}

void Scanner::read_line(TokenList& tokens) {
  for (Token token = next_in_line(); token.kind != TokenKind::End; token = next_in_line()) {
    if (tokens.size() == limits::kDirectiveTokens)
      context_->diagnostics.fatal(token.loc, "this directive has more than {} tokens", limits::kDirectiveTokens);
    tokens.push_back(token);
  }
}

std::string_view Scanner::skip_line() {
  const char* start = cursor_;
  const char* at = start;
  for (;;) {
    at = find_first<'\n', '\r', '\\', '/', '"', '\''>(at);
    if (at == end_ || is_newline(*at)) break;
    const char* after_splice = skip_splice(at);
    at = after_splice ? after_splice : skip_comment_or_quote(at);
  }
  cursor_ = at;
  return {start, static_cast<size_t>(at - start)};
}

bool Scanner::skip_adjacent_left_paren() {
  while (const char* line = skip_splice(cursor_)) cursor_ = line;
  if (*cursor_ != '(') return false;
  ++cursor_;
  return true;
}

std::optional<Token> Scanner::header_name() {
  const char* at = skip_all<' ', '\t'>(cursor_);
  if (*at != '"' && *at != '<') return std::nullopt;
  const char* last = *at == '"' ? find_first<'"', '\n', '\r'>(at + 1) : find_first<'>', '\n', '\r'>(at + 1);
  if (*last == '\0' || is_newline(*last) || last - at >= limits::kTokenBytes) return std::nullopt;
  cursor_ = last + 1;
  Token token{TokenKind::String, {}, static_cast<uint16_t>(cursor_ - at), loc_of(at)};
  token.characters = at;
  return token;
}

bool Scanner::skip_to_directive() {
  const char* at = cursor_;
  const char* after_leading_comment = nullptr;
  for (;;) {
    at = find_first<'#', '/', '"', '\''>(at);
    if (at == end_) break;
    const bool is_first =
        (*at == '#' || (at[0] == '/' && at[1] == '*')) &&
        (starts_line(at) || (after_leading_comment && skip_all<' ', '\t'>(after_leading_comment) == at));
    if (is_first && *at == '#') {
      cursor_ = at + 1;
      return true;
    }
    at = skip_comment_or_quote(at);
    after_leading_comment = is_first ? at : nullptr;
  }
  cursor_ = at;
  return false;
}

const char* Scanner::skip_line_comment(const char* at) const {
  for (;; ++at) {
    at = find_first<'\n', '\r'>(at);
    if (*at == '\0' ? at == end_ : !follows_splice(at)) return at;
  }
}

const char* Scanner::skip_block_comment(const char* at) const {
  for (const char* slash = at + 2;; ++slash) {
    slash = find_first<'/'>(slash);
    if (slash == end_) break;
    if (*slash == '/' && slash[-1] == '*' && slash != at + 2) return slash + 1;
  }
  context_->diagnostics.error(loc_of(at), "this comment has no closing '*/'");
  return end_;
}

// Passes the comment or literal at `at`, or else one character.
const char* Scanner::skip_comment_or_quote(const char* at) const {
  if (at[0] == '/' && at[1] == '/') return skip_line_comment(at);
  if (at[0] == '/' && at[1] == '*') return skip_block_comment(at);
  if (*at != '"' && *at != '\'') return at + 1;
  const char* end = find_closing_quote(at + 1, *at);
  while (const char* line = skip_splice(end)) end = find_closing_quote(line, *at);
  return *end == *at ? end + 1 : end;
}

bool Scanner::follows_splice(const char* newline) const {
  const char* at = newline;
  if (at != begin_ && at[0] == '\n' && at[-1] == '\r') --at;
  while (at != begin_ && (at[-1] == ' ' || at[-1] == '\t')) --at;
  return at != begin_ && at[-1] == '\\';
}

bool Scanner::starts_line(const char* at) const {
  while (at != begin_ && is_blank(at[-1])) --at;
  return at == begin_ || (is_newline(at[-1]) && !follows_splice(at - 1));
}

std::string unquote(std::string_view literal) {
  std::string text(literal.substr(1, literal.size() - 2));
  size_t kept = std::min(text.find('\\'), text.size());
  for (size_t i = kept; i < text.size(); ++i) {
    if (text[i] == '\\' && (text[i + 1] == '\\' || text[i + 1] == '"')) ++i;
    text[kept++] = text[i];
  }
  text.resize(kept);
  return text;
}

std::string spell(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (!text.empty() && token.flags.has(TokenFlag::FollowsSpace)) text += ' ';
    text += token.text();
  }
  return text;
}

}  // namespace sheen::hlsl
