// Runs IR one instruction at a time, so that tests can compare a module's behaviour before and after a pass.
#pragma once

#include <string>

#include "ir/module.h"

namespace sheen::testing {

// Runs the first entry point, with every component of every Input holding a number that depends on `seed`.
// Gives the values that its `print`s were given. Knows arithmetic, memory and control flow, but no resources.
std::string interpret(ir::Module& module, uint32_t seed);

}  // namespace sheen::testing
