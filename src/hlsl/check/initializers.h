// Constructors and braced lists, which both spread their arguments' leaves over the result.
#pragma once

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// `T(a, b)`. The arguments are in the arena.
Expression* check_constructor(Context& context, const Type* type, Expressions arguments, SourceLoc loc);
// `{a, {b, c}}`, without its inner braces. For an unbounded array, the result's type has the size that they fill.
Expression* check_list(Context& context, const Type* type, Expressions arguments, SourceLoc loc);

}  // namespace sheen::hlsl
