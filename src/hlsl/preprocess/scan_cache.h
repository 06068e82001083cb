// Keeps names, texts and their raw tokens from one source to the next, so that a header is scanned once.
//
// A name that has been a macro or an entry point in any source is *watched*. The tokens between watched names and
// directives never need preprocessing, so a scanner gives many of them as one Run token.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "base/digest.h"
#include "base/hash_index.h"
#include "hlsl/preprocess/token.h"

namespace sheen::hlsl {

class DigestedFiles;

inline constexpr size_t kLongestRun = 128;

// What scanning gives from one place in a text. Only the last token can be watched, a directive's `#`, or End.
struct TokenRun {
  uint32_t start;
  uint32_t end;
  uint32_t revision;  // The cache's, when no name inside was last seen to be watched.
  uint16_t count;     // Of the tokens before the last, which never change or move.
  const Token* tokens;
  Token last;                // All are located from the start of the text.
  TokenRun* next = nullptr;  // What was asked for after it last time. A good guess spares two cache misses.
};

struct ScannedText {
  std::string_view text;  // Padded.
  HashIndex<TokenRun*> runs;
  TokenRun* latest = nullptr;
};

class ScanCache {
 public:
  // Found by its contents. None if there is no room. `file` is the digest of the bytes that it was decoded from.
  ScannedText* keep(std::string_view text, std::optional<Digest> file);
  ScannedText* find_file(Digest file) const;

  void watch(Identifier* name);
  void note_macro(Identifier* name) { watch(macros_.emplace_back(name)); }
  // For the next source.
  void forget_macros();
  // None if it has yet to be scanned, or must be again since a name inside it is now watched.
  const TokenRun* find_run(ScannedText& text, uint32_t start) const;
  const TokenRun* add_run(ScannedText& text, uint32_t start, uint32_t end, std::span<const Token> tokens);

  // Whether these are characters of a kept text. Such a pointer always stands for the same ones.
  bool holds(const char* characters) const {
    return reinterpret_cast<uintptr_t>(characters) - reinterpret_cast<uintptr_t>(room_.get()) < kTextRoom;
  }
  // Nothing is ever dropped, so its owner then starts another.
  bool is_crowded() const;

  Identifiers identifiers;
  DigestedFiles* digested_files = nullptr;  // A preprocessor that is given these files borrows from them.

 private:
  static constexpr size_t kTextRoom = 16 << 20;

  ScannedText* intern(std::string_view text);

  std::unique_ptr<char[]> room_{new char[kTextRoom]};
  size_t room_used_ = 0;
  std::deque<ScannedText> texts_;
  HashIndex<ScannedText*> texts_by_sample_;
  std::map<Digest, ScannedText*> texts_by_file_;
  std::vector<Identifier*> macros_;
  Arena runs_;
  Arena tokens_;
  size_t token_count_ = 0;
  uint32_t revision_ = 0;  // How many names have come to be watched that were inside a run.
};

// Writes the tokens that a Run stands for, and gives their end.
Token* unpack_run(const Token& run, Token* out);

}  // namespace sheen::hlsl
