// The pragmas that reach beyond the preprocessor. Like DXC, Sheen ignores all others, `warning` among them.
#pragma once

#include <vector>

#include "hlsl/preprocess/scanner.h"

namespace sheen::hlsl {

class Pragmas {
 public:
  explicit Pragmas(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  static bool expands_operands(std::string_view name) { return name == "pack_matrix" || name == "message"; }
  // `tokens` follow the word `pragma`, and there is at least one.
  void apply(Tokens tokens);
  // The flag that `pack_matrix` puts on every token.
  TokenFlags matrix_packing() const { return matrix_packing_; }

 private:
  void pack_matrix(Tokens operands, SourceLoc loc);
  void message(Tokens operands, SourceLoc loc);
  void diagnostic(Tokens operands, SourceLoc loc);

  Diagnostics& diagnostics_;
  TokenFlags matrix_packing_;
  std::vector<Diagnostics::Policy> saved_policies_;
};

}  // namespace sheen::hlsl
