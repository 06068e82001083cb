#include "hlsl/preprocess/print.h"

#include <algorithm>
#include <array>

namespace sheen::hlsl {
namespace {

bool is_word(const Token& token) { return token.kind == TokenKind::Identifier || token.kind == TokenKind::Number; }

bool is_pragma(const Token& token) { return token.kind == TokenKind::Unknown && token.text().starts_with('#'); }

// Whether two tokens, written with nothing between them, could be read as others.
bool would_merge(const Token& left, const Token& right) {
  const std::string_view text = left.text();
  const char next = right.text()[0];
  if (is_word(left) && is_word(right) && (left.kind == TokenKind::Number || next != '.')) return true;
  if (left.kind == TokenKind::Number) {
    return next == '.' || next == '#' || ((next == '+' || next == '-') && (text.ends_with('e') || text.ends_with('E')));
  }
  if (left.kind <= TokenKind::Unknown) return false;
  if (left.kind == TokenKind::Dot && right.kind == TokenKind::Number) return true;
  if (left.kind == TokenKind::Slash && (next == '/' || next == '*')) return true;
  const std::string merged = std::string(text) + next;
  return std::ranges::any_of(kTokenSpellings, [&](std::string_view other) { return other.starts_with(merged); });
}

class Printer {
 public:
  explicit Printer(const SourceMap& sources) : sources_(sources) {}

  void print(const Token& token) {
    if (token.flags.has(TokenFlag::StartsLine) || is_pragma(token) || is_pragma(previous_) || text_.empty()) {
      start_line(token);
    } else if (token.flags.has(TokenFlag::FollowsSpace) || would_merge(previous_, token)) {
      text_ += ' ';
    }
    text_ += token.text();
    previous_ = token;
  }
  std::string finish() { return text_.empty() ? "" : std::move(text_ += '\n'); }

 private:
  void start_line(const Token& token) {
    constexpr uint32_t kMostEmptyLines = 8;
    const SourcePosition position = sources_.position(token.loc);
    if (position.file == file_ && position.line > line_ && position.line - line_ <= kMostEmptyLines) {
      text_.append(position.line - line_, '\n');
    } else {
      if (!text_.empty()) text_ += '\n';
      text_ += format("#line {} \"", position.line);
      for (const char c : position.file) text_.append(c == '\\' || c == '"' ? 1 : 0, '\\').push_back(c);
      text_ += "\"\n";
    }
    file_ = position.file;
    line_ = position.line;
    if (!is_pragma(token)) text_ += position.line_text.substr(0, position.line_text.find_first_not_of(" \t"));
  }

  const SourceMap& sources_;
  std::string text_;
  std::string_view file_;
  uint32_t line_ = 0;
  Token previous_;
};

}  // namespace

std::string print_preprocessed(Preprocessor& preprocessor) {
  Printer printer(preprocessor.sources());
  std::array<Token, 256> batch;
  for (;;) {
    for (const Token& token : std::span(batch).first(preprocessor.read(batch))) {
      if (token.kind == TokenKind::End) return printer.finish();
      printer.print(token);
    }
  }
}

}  // namespace sheen::hlsl
