#pragma once

#include <cstddef>
#include <span>

#include "hlsl/preprocess/token.h"

namespace sheen::hlsl {

// What the parser reads.
class TokenSource {
 public:
  static constexpr size_t kBatch = 256;  // The room that the parser offers.

  // Fills the front of `tokens` and gives how many: at least one. At the end of the source that one is End.
  virtual size_t read(std::span<Token> tokens) = 0;

 protected:
  ~TokenSource() = default;
};

}  // namespace sheen::hlsl
