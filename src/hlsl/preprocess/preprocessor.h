// Turns a source file and its includes into the tokens that the parser reads.
#pragma once

#include <memory>
#include <span>

#include "hlsl/preprocess/token.h"

namespace sheen::hlsl {

class Preprocessor {
 public:
  // Fills the front of `tokens` and gives how many: at least one. At the end of the source that one is End.
  // A batch stops before a pragma that changes warnings, which takes effect with the next batch.
  size_t read(std::span<Token> tokens);
};

}  // namespace sheen::hlsl
