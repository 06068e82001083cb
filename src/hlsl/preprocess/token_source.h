#pragma once

#include <cstddef>
#include <span>

#include "hlsl/preprocess/token.h"

namespace sheen::hlsl {

// What the parser reads.
class TokenSource {
 public:
  // Fills the front of `tokens` and gives how many: at least one. At the end of the source that one is End.
  virtual size_t read(std::span<Token> tokens) = 0;

 protected:
  ~TokenSource() = default;
};

}  // namespace sheen::hlsl
