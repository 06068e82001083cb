#pragma once

#include "hlsl/syntax/tree.h"

namespace sheen::hlsl {

// Whether control can run off the end of a function's body.
bool can_reach_end(const Statement* body);

}  // namespace sheen::hlsl
