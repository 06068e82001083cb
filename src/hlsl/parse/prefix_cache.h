// Parses and checks once the tokens that many sources start with, which are mostly their common headers.
//
// What the parser has made depends only on its options and on the tokens that it has been given. So each source is
// preprocessed whole, and goes on from a copy of a parser that had been given the very same tokens. Macros, include
// paths and changed files need no thought: whatever they do shows in the tokens, or in the warnings and warning pragmas
// that are keyed with them.
#pragma once

#include <memory>

#include "base/digest.h"
#include "hlsl/front_end.h"

namespace sheen::hlsl {

class PrefixCache {
 public:
  PrefixCache();
  ~PrefixCache();

  // Ends the last program, and gives the cache that the next source's preprocessor must use. Its source map should
  // space its files, since tokens are the same only if their locations are.
  ScanCache& begin_source();

  // As `hlsl::parse`. `options_key` stands for the -W options, and for all of `options` but the entry point and which
  // stage it is, other than a library. An error may be worded or ordered otherwise than there, or only say that this
  // source is not for sharing: after one, compile again without the cache.
  const Program& parse(Preprocessor& preprocessor, const LanguageOptions& options, Digest options_key,
                       Diagnostics& diagnostics);

  // Stands for all the tokens of the last source, its `options_key` and its entry point.
  Digest source_key() const;
  // How many of the last source's tokens were not parsed again.
  size_t tokens_shared() const;

 private:
  class State;
  std::unique_ptr<State> state_;
  uint64_t generations_ = 0;
};

}  // namespace sheen::hlsl
