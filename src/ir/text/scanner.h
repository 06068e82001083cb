// The tokens of the text form, read on demand. Lines matter; spaces and `//` comments do not. Any error is fatal.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "ir/text/spelling.h"

namespace sheen::ir::text {

class Scanner {
 public:
  Scanner(std::string_view text, SourceLoc start, Diagnostics& diagnostics)
      : text_(text), start_(start), diagnostics_(diagnostics) {}

  // Where the next token starts.
  SourceLoc loc() {
    skip_spaces();
    return SourceLoc{start_.offset + static_cast<uint32_t>(at_)};
  }
  template <class... Arguments>
  [[noreturn]] void fail(SourceLoc where, std::string_view pattern, const Arguments&... arguments) {
    diagnostics_.fatal(where, pattern, arguments...);
  }

  // A newline at the end of the text too.
  char peek() {
    skip_spaces();
    return at_ < text_.size() ? text_[at_] : '\n';
  }
  // A word or a number, or nothing.
  std::string_view peek_word() {
    skip_spaces();
    size_t end = at_;
    while (end < text_.size() && (is_word_character(text_[end]) || is_sign_of_number(end))) ++end;
    return text_.substr(at_, end - at_);
  }
  std::string_view word() {
    const std::string_view found = peek_word();
    if (found.empty()) fail(loc(), "expected a word");
    at_ += found.size();
    return found;
  }

  // A whole word, or punctuation.
  bool accept(std::string_view token) {
    skip_spaces();
    if (is_word_character(token[0]) ? peek_word() != token : !text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }
  void expect(std::string_view token) {
    if (!accept(token)) fail(loc(), "expected '{}'", token);
  }
  std::optional<uint32_t> accept_one_of(Words words) {
    const auto found = std::ranges::find(words, peek_word());
    if (found == words.end() || found->empty()) return std::nullopt;
    at_ += found->size();
    return static_cast<uint32_t>(found - words.begin());
  }

  template <class Number, class... Base>
  static std::optional<Number> to_number(std::string_view digits, Base... base) {
    Number number{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base...);
    return error == std::errc{} && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
  }
  template <class Number>
  Number number() {
    const std::optional<Number> found = to_number<Number>(peek_word());
    if (!found) fail(loc(), "expected a number that fits its type");
    word();
    return *found;
  }

  // A word, or any bytes in quotes, where a backslash starts two hexadecimal digits.
  std::string string() {
    const SourceLoc opening = loc();
    if (!accept("\"")) return std::string(word());
    std::string bytes;
    for (; at_ < text_.size() && text_[at_] != '"' && text_[at_] != '\n'; ++at_) {
      const bool is_escape = text_[at_] == '\\';
      const std::optional<uint8_t> byte = is_escape ? to_number<uint8_t>(text_.substr(at_ + 1, 2), 16) : text_[at_];
      if (!byte) fail(loc(), "expected two hexadecimal digits after a backslash");
      bytes += static_cast<char>(*byte);
      at_ += is_escape ? 2 : 0;
    }
    if (at_ >= text_.size() || text_[at_++] != '"') fail(opening, "unterminated string");
    return bytes;
  }

  // Reads `open`, items with commas between them, and `close`.
  template <class ReadItem>
  void list(std::string_view open, std::string_view close, ReadItem read_item) {
    expect(open);
    if (accept(close)) return;
    do {
      read_item();
    } while (accept(","));
    expect(close);
  }

  // Moves to the next line that has a token. False at the end of the text.
  bool next_line() {
    while (at_ < text_.size() && peek() == '\n') ++at_;
    at_ = std::min(at_, text_.size());
    return at_ < text_.size();
  }
  void end_line() {
    if (peek() != '\n') fail(loc(), "expected the end of the line");
  }
  void skip_line() { at_ = std::min(text_.find('\n', at_), text_.size()); }
  void rewind() { at_ = 0; }

 private:
  bool is_sign_of_number(size_t at) const {
    const bool precedes_digit = at + 1 < text_.size() && text_[at + 1] >= '0' && text_[at + 1] <= '9';
    return precedes_digit && (text_[at] == '-' || text_[at] == '+');
  }
  void skip_spaces() {
    at_ = std::min(text_.find_first_not_of(" \t\r", at_), text_.size());
    if (text_.substr(at_).starts_with("//")) skip_line();
  }

  std::string_view text_;
  size_t at_ = 0;
  SourceLoc start_;
  Diagnostics& diagnostics_;
};

}  // namespace sheen::ir::text
