// Statements, and the locals that they declare.
#pragma once

#include "hlsl/lower/function.h"

namespace sheen::hlsl::lowering {

// Of the function whose frame holds its parameters.
void lower_body(Function& function);

}  // namespace sheen::hlsl::lowering
