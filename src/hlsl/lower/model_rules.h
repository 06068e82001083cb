// What Shader Model 6.9 asks of entry points, and of the code that they reach.
#pragma once

#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {

// For a shader's or a patch-constant function's parameters and result.
void check_interface_types(Shader& shader, const FunctionDeclaration& function);

// Warns of each constant from a later model. Needs the shader's usage.
void check_early_uses(Shader& shader);

}  // namespace sheen::hlsl::lowering
