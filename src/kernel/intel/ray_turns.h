#pragma once

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::kernel::intel {

// A lane has one traversal stack, which a query holds from its first `Proceed` to its last. Reports each query that
// may proceed after another has taken the stack from it. Needs no calls and no loose handles.
void check_ray_turns(ir::Module& module, Diagnostics& diagnostics);

}  // namespace sheen::kernel::intel
