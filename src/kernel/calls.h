#pragma once

#include "ir/module.h"

namespace sheen::kernel {

// Lets `[noinline]` functions stay functions through the optimiser. Each becomes a routine, which is a `noinline` entry
// point of Stage::Library, and a stub that is inlined and calls it. Arguments and results cross in Private globals:
// nothing recurses, so one set is enough. A function is inlined after all if it has a barrier, if a handle or shared
// memory would have to cross, or if anything in the module is `precise`.
void keep_calls(ir::Module& module);

}  // namespace sheen::kernel
