#pragma once

#include "ir/module.h"

namespace sheen::testing {

// Fills an empty module with unfolded code such as lowering makes: variables, calls, loops and early exits. It always
// ends, reads nothing undefined, and keeps its floats to whole numbers that no reordering can round.
void make_random_program(ir::Module& module, uint32_t seed);

}  // namespace sheen::testing
