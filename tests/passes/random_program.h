#pragma once

#include "ir/module.h"

namespace sheen::testing {

// Fills an empty module with unfolded code such as lowering makes: variables, calls, loops and early exits. It always
// ends, reads nothing undefined, and keeps its floats to whole numbers that no reordering can round.
// With `has_only_statics`, its input (the first global) and its groupshared variable are Private instead.
void make_random_program(ir::Module& module, uint32_t seed, bool has_only_statics = false);

}  // namespace sheen::testing
