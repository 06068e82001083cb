// Keeps names, texts and their raw tokens from one source to the next, so that a header is scanned once.
#pragma once

#include <map>
#include <memory>

#include "base/digest.h"
#include "base/hash_index.h"
#include "hlsl/preprocess/token.h"

namespace sheen::hlsl {

// What scanning gives from one place in a text. Only the last token can be a directive's `#`, or End.
struct TokenRun {
  uint32_t start = UINT32_MAX;
  std::span<const Token> tokens;   // Located from the start of the text.
  const uint32_t* ends = nullptr;  // Where the scanner stood after each.
};

struct ScannedText {
  std::string_view text;  // Padded.
  HashIndex<const TokenRun*> runs;
  TokenRun rest;  // Of the last one that was read.
};

class ScanCache {
 public:
  // Found by its contents. None if there is no room.
  ScannedText* keep(std::string_view text);
  const TokenRun* add_run(ScannedText& text, const TokenRun& run);

  // Whether these are characters of a kept text. Such a pointer always stands for the same ones.
  bool holds(const char* characters) const {
    return reinterpret_cast<uintptr_t>(characters) - reinterpret_cast<uintptr_t>(room_.get()) < kTextRoom;
  }
  // Nothing is ever dropped, so its owner then starts another.
  bool is_crowded() const;

  Identifiers identifiers;

 private:
  static constexpr size_t kTextRoom = 16 << 20;

  std::unique_ptr<char[]> room_{new char[kTextRoom]};
  size_t room_used_ = 0;
  std::map<Digest, ScannedText> texts_;
  Arena runs_;
  size_t token_count_ = 0;
};

}  // namespace sheen::hlsl
