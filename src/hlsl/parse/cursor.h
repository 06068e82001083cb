// The parser's place among the tokens: either those that the preprocessor is giving, or saved ones.
#pragma once

#include <cstddef>
#include <vector>

#include "hlsl/preprocess/token_source.h"

namespace sheen::hlsl {

class Cursor {
 public:
  static constexpr size_t kLookahead = 2;

  explicit Cursor(TokenSource& source);
  Cursor(const Cursor& other);  // Not during a replay.

  // References last until the next move.
  const Token& token() const { return *at_; }
  const Token& peek(size_t ahead) const { return at_[ahead]; }
  TokenKind kind() const { return kind_; }
  const Token& previous() const { return at_ == first_ ? *at_ : at_[-1]; }
  SourceLoc previous_loc() const { return previous().loc; }

  void advance() {
    if (kind_ == TokenKind::End) return;
    if (++at_ == limit_) refill();
    kind_ = at_->kind;
  }
  // Takes a `>`, or the first `>` of a `>>`, `>=` or `>>=`. False for any other token.
  bool split_greater();

  // A mark holds until `discard_read`.
  size_t mark() const { return static_cast<size_t>(at_ - first_); }
  void rewind(size_t mark) {
    at_ = first_ + mark;
    kind_ = at_->kind;
  }
  // Lets the buffer be reused, so that it stays in the cache.
  void discard_read();

  // The tokens from `mark` to here, in memory that lasts.
  const Token* save(size_t mark, Arena& arena) const;

  // Reads saved tokens for as long as it lives.
  class Replay {
   public:
    Replay(Cursor& cursor, const Token* tokens);
    Replay(const Replay&) = delete;
    Replay& operator=(const Replay&) = delete;
    ~Replay();

   private:
    Cursor& cursor_;
    const Token* first_;
    const Token* at_;
    const Token* limit_;
    TokenKind kind_;
  };

 private:
  void refill();

  TokenSource& source_;
  std::vector<Token> buffer_;
  size_t filled_ = 0;
  const Token* first_ = nullptr;
  const Token* at_ = nullptr;
  const Token* limit_ = nullptr;  // Where lookahead would run out. None in a replay.
  TokenKind kind_ = TokenKind::End;
};

}  // namespace sheen::hlsl
