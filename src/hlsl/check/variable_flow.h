// Warnings that follow variables through a function's body.
#pragma once

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// A scalar `out` parameter that is read or returned before it is set. `end` is the closing brace.
void warn_of_unset_outputs(Context& context, const FunctionDeclaration& function, SourceLoc end);
void warn_of_unused_variables(Context& context, const FunctionDeclaration& function);

}  // namespace sheen::hlsl
