// Every operation that works on each component alone, in every type that it takes, and the values to try it on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/module.h"

namespace sheen::testing {

struct Signature {
  ir::Op op;
  ir::Scalar operands;  // But for the condition of a `select`.
  ir::Scalar result;

  uint32_t arity() const;
  ir::Scalar operand(uint32_t index) const { return op == ir::Op::Select && index == 0 ? ir::Scalar::Bool : operands; }
};

// Those that the verifier accepts, so a new operation joins by itself. In the order of ops.def.
const std::vector<Signature>& all_signatures();

// The bits of the values at which arithmetic in that type changes its behaviour.
const std::vector<uint64_t>& edge_values(ir::Scalar scalar);

// A scalar constant, for messages.
std::string constant_text(const ir::Module& module, ir::ValueId constant);

}  // namespace sheen::testing
