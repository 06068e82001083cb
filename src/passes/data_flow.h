// The paths that values take other than as operands: through regions, and through memory.
#pragma once

#include <vector>

#include "ir/module.h"

namespace sheen::passes {

// A `loop`, `break` or `continue` hands a value to a parameter or a result.
struct Transfer {
  ir::ValueId by;
  uint32_t operand;
  ir::ValueId to;
};

// In the order of `by`.
std::vector<Transfer> find_transfers(const ir::Code& code);

// What `pointer` is a part of: a variable, a global's address or a buffer's contents.
inline ir::ValueId root_of(const ir::Code& code, ir::ValueId pointer) {
  while (is_local(pointer) && code[pointer].op == ir::Op::Access) pointer = code[pointer][0];
  return pointer;
}

}  // namespace sheen::passes
