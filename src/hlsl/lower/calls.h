// Calls of the program's own functions, and the other side of them.
#pragma once

#include <span>

#include "hlsl/lower/place.h"

namespace sheen::hlsl::lowering {

ValueId call(Function& function, const CallExpression& expression);
// Of a function that is not a method. An `in` argument has its parameter's type.
ValueId call(Function& function, const FunctionDeclaration& callee, std::span<const Place> arguments);

// Gives a body to each function that has been called, and to those that they call.
void lower_called_functions(Shader& shader);

}  // namespace sheen::hlsl::lowering
