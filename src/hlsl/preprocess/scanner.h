// Cuts one text into tokens. A scanner is a small value: copy it to look ahead.
#pragma once

#include <optional>
#include <string_view>

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/small_vector.h"
#include "hlsl/preprocess/token.h"

namespace sheen::hlsl {

class ScanCache;
struct ScannedText;
struct TokenRun;

using TokenFlags = Flags<TokenFlag, uint8_t>;
using TokenList = SmallVector<Token>;
using Tokens = std::span<const Token>;

// Every scanned text is followed by this many zeros.
inline constexpr size_t kScanPadding = 32;

// What all parts of one preprocessor share.
struct ScanContext {
  SourceMap& sources;
  Diagnostics& diagnostics;
  Identifiers& identifiers;
  ScanCache* cache = nullptr;
  Arena arena;

  std::string_view padded_copy(std::string_view text);
};

class Scanner {
 public:
  Scanner() = default;
  // `start` is the location of the text's first byte.
  Scanner(ScanContext& context, std::string_view padded_text, SourceLoc start);
  Scanner(ScanContext& context, ScannedText& scanned, SourceLoc start);

  // Fills [out, end) for as long as the tokens need no preprocessing. Returns `end`, or else the token that stopped it:
  // the name of a macro, the `#` of a directive, or End.
  Token* scan_plain(Token* out, Token* end);
  // Likewise, but with Run tokens if the text is in a cache.
  Token* read_plain(Token* out, Token* end) { return scanned_ ? recall_plain(out, end) : scan_plain(out, end); }
  Token next();
  Token peek() const { return Scanner(*this).next(); }

  // For directives. None of these passes the end of the line, where the tokens are End.
  Token next_in_line();
  void read_line(TokenList& tokens);
  std::string_view skip_line();
  bool skip_adjacent_left_paren();
  // `"name"` or `<name>`, delimiters included, in which a backslash is no escape.
  std::optional<Token> header_name();

  // Passes dead text, and the `#` of the next directive. Returns false at the end of the text.
  bool skip_to_directive();

  SourceLoc loc() const { return loc_of(cursor_); }

 private:
  // These two are in scan_cache.cpp.
  Token* recall_plain(Token* out, Token* end);
  const TokenRun* scan_run() const;

  template <bool kWithinLine>
  const char* scan(const char* at, TokenFlags flags, Token& token);
  const char* scan_word(const char* at, Token& token);
  const char* scan_unusual(const char* at, Token& token);
  const char* scan_spliced(const char* start, const char* splice, Token& token);
  const char* skip_line_comment(const char* at) const;
  const char* skip_block_comment(const char* at) const;
  const char* skip_comment_or_quote(const char* at) const;
  bool follows_splice(const char* newline) const;
  bool starts_line(const char* at) const;
  uint32_t offset() const { return static_cast<uint32_t>(cursor_ - begin_); }
  SourceLoc loc_of(const char* at) const { return {start_.offset + static_cast<uint32_t>(at - begin_)}; }

  ScanContext* context_ = nullptr;
  ScannedText* scanned_ = nullptr;
  const char* begin_ = nullptr;
  const char* cursor_ = nullptr;
  const char* end_ = nullptr;
  SourceLoc start_;
};

// What a String token stands for, as far as directives care: its quotes are dropped, and `\"` and `\\` undone.
std::string unquote(std::string_view literal);

// The tokens with a space wherever there was any.
std::string spell(Tokens tokens);

}  // namespace sheen::hlsl
