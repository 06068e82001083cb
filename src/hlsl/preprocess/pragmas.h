// The pragmas that reach beyond the preprocessor. Like DXC, Sheen ignores all others, `warning` among them.
#pragma once

#include <vector>

#include "base/digest.h"
#include "hlsl/preprocess/scanner.h"

namespace sheen::hlsl {

class Pragmas {
 public:
  explicit Pragmas(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  static bool expands_operands(std::string_view name) { return name == "pack_matrix" || name == "message"; }
  // `tokens` follow the word `pragma`, and there is at least one.
  void apply(Tokens tokens);
  // Carries the policy for warnings into a file that is entered, or returned to.
  void continue_at(SourceLoc loc) { diagnostics_.use_policy_from(loc, policy_); }
  uint32_t policy() const { return policy_; }
  // The flag that `pack_matrix` puts on every token.
  TokenFlags matrix_packing() const { return matrix_packing_; }
  // Stands for every `#pragma dxc diagnostic` so far.
  Digest history() const { return history_; }

 private:
  void pack_matrix(Tokens operands, SourceLoc loc);
  void message(Tokens operands, SourceLoc loc);
  void diagnostic(Tokens operands, SourceLoc loc);

  Diagnostics& diagnostics_;
  TokenFlags matrix_packing_;
  uint32_t policy_ = 0;
  std::vector<uint32_t> saved_policies_;
  Digest history_;
};

}  // namespace sheen::hlsl
