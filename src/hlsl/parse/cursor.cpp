#include "hlsl/parse/cursor.h"

#include <algorithm>

namespace sheen::hlsl {
namespace {

constexpr size_t kBatch = TokenSource::kBatch;

}  // namespace

Cursor::Cursor(TokenSource& source) : source_(source), buffer_(4 * kBatch), first_(buffer_.data()), at_(first_) {
  refill();
  kind_ = at_->kind;
}

Cursor::Cursor(const Cursor& other)
    : source_(other.source_),
      buffer_(other.first_, other.first_ + other.filled_),
      filled_(other.filled_),
      first_(buffer_.data()),
      at_(first_ + other.mark()),
      limit_(first_ + (other.limit_ - other.first_)),
      kind_(other.kind_) {}

bool Cursor::split_greater() {
  switch (kind_) {
    case TokenKind::Greater: advance(); return true;
    case TokenKind::GreaterGreater: kind_ = TokenKind::Greater; return true;
    case TokenKind::GreaterEqual: kind_ = TokenKind::Equal; return true;
    case TokenKind::GreaterGreaterEqual: kind_ = TokenKind::GreaterEqual; return true;
    default: return false;
  }
}

void Cursor::discard_read() {
  if (!limit_ || mark() < kBatch) return;
  // The token before stays, for messages about what should have followed it.
  const size_t dropped = mark() - 1;
  std::copy(first_ + dropped, first_ + filled_, buffer_.data());
  filled_ -= dropped;
  at_ -= dropped;
  limit_ -= dropped;
}

const Token* Cursor::save(size_t mark, Arena& arena) const {
  if (!limit_) return first_ + mark;
  const Token* last = kind_ == at_->kind ? at_ : at_ + 1;  // With a token that is half taken.
  const std::span<Token> copy = arena.make_array<Token>(static_cast<size_t>(last - first_) - mark + 1 + kLookahead);
  std::copy(first_ + mark, last, copy.data())->loc = at_->loc;
  return copy.data();
}

void Cursor::refill() {
  const size_t position = mark();
  while (filled_ <= position + kLookahead) {
    if (buffer_.size() < filled_ + kBatch) buffer_.resize(2 * (filled_ + kBatch));
    if (filled_ != 0 && buffer_[filled_ - 1].kind == TokenKind::End) {
      buffer_[filled_] = buffer_[filled_ - 1];
      ++filled_;
    } else {
      filled_ += source_.read({buffer_.data() + filled_, kBatch});
    }
  }
  first_ = buffer_.data();
  at_ = first_ + position;
  limit_ = first_ + filled_ - kLookahead;
}

Cursor::Replay::Replay(Cursor& cursor, const Token* tokens)
    : cursor_(cursor),
      first_(std::exchange(cursor.first_, tokens)),
      at_(std::exchange(cursor.at_, tokens)),
      limit_(std::exchange(cursor.limit_, nullptr)),
      kind_(std::exchange(cursor.kind_, tokens->kind)) {}

Cursor::Replay::~Replay() {
  cursor_.first_ = first_;
  cursor_.at_ = at_;
  cursor_.limit_ = limit_;
  cursor_.kind_ = kind_;
}

}  // namespace sheen::hlsl
