#include "base/arena.h"

#include <algorithm>

namespace sheen {

struct Arena::Chunk {
  Chunk* older;
  size_t size;
};

Arena::~Arena() {
  while (newest_) ::operator delete(std::exchange(newest_, newest_->older));
}

std::vector<std::string_view> Arena::chunks() const {
  std::vector<std::string_view> chunks;
  for (const Chunk* chunk = newest_; chunk; chunk = chunk->older)
    chunks.emplace_back(reinterpret_cast<const char*>(chunk), chunk->size);
  return chunks;
}

size_t Arena::owned_bytes() const {
  size_t bytes = 0;
  for (const Chunk* chunk = newest_; chunk; chunk = chunk->older) bytes += chunk->size;
  return bytes;
}

void Arena::grow(size_t needed) {
  constexpr size_t kSmallestChunk = 512;
  constexpr size_t kLargestChunk = size_t{64} << 10;
  const size_t usual = newest_ ? std::min(newest_->size * 2, kLargestChunk) : kSmallestChunk;
  const size_t size = std::max(usual, needed + sizeof(Chunk));
  char* memory = static_cast<char*>(::operator new(size));
  newest_ = new (memory) Chunk{newest_, size};
  next_ = memory + sizeof(Chunk);
  end_ = memory + size;
}

}  // namespace sheen
