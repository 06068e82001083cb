// All that preprocessing one source gives, in blocks, with a key for each prefix of them.
#pragma once

#include <vector>

#include "hlsl/preprocess/preprocessor.h"

namespace sheen::hlsl {

class KeptTokens final : public TokenSource {
 public:
  // The preprocessor's warnings go to `reader`, the parser's list, as their blocks are read, so the two take turns.
  KeptTokens(ScanCache& scans, Diagnostics& reader) : scans_(scans), reader_(reader) {}

  // Withdraws those warnings from `diagnostics`, the preprocessor's list. False if the source must be streamed instead.
  bool fill(Preprocessor& preprocessor, Diagnostics& diagnostics, std::string_view entry_point, Digest options_key);
  // Gives one block, with its runs unpacked.
  size_t read(std::span<Token> tokens) override;

  size_t block_count() const { return prefixes_.size() - 1; }
  // Stands for the first blocks' tokens, warnings and warning pragmas, and for the entry point if they name it.
  // The key of them all always does.
  Digest key_of(size_t blocks) const { return prefixes_[blocks].key; }
  size_t tokens_in(size_t blocks) const { return prefixes_[blocks].unpacked; }
  size_t blocks_given() const { return blocks_given_; }
  void skip_blocks(size_t count) { blocks_given_ = count; }
  bool is_crowded() const;

 private:
  struct Prefix {
    Digest key;
    size_t packed = 0;  // Its count of tokens, where a run is one.
    size_t unpacked = 0;
    size_t warnings = 0;
  };

  void begin_block_with(std::string_view event);
  void end_block();

  ScanCache& scans_;
  Diagnostics& reader_;
  Identifiers literals_;  // Those that lie in no kept text.
  const Identifier* entry_point_ = nullptr;
  std::vector<Token> tokens_;
  std::vector<Diagnostic> warnings_;
  std::vector<Prefix> prefixes_{1};  // By the number of blocks.
  Prefix filled_;                    // Its key lacks the open block's tokens.
  size_t blocks_given_ = 0;
};

}  // namespace sheen::hlsl
