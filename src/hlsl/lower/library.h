// What a library exports, and under which names.
#pragma once

#include <vector>

#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {

// Its shaders and exported functions, in source order.
std::vector<Root> find_library_roots(Shader& shader);

// Each root starts its statics afresh, but for those that must carry values between the calls of exported functions.
void find_persistent_statics(Shader& shader, std::span<const Root> roots);

// Names the newest entry point, and gives it the varyings from `first_global` on.
void add_to_library(Shader& shader, const Root& root, const FunctionDeclaration* patch_constant_function,
                    ir::GlobalId first_global);

void lower_subobjects(Shader& shader);

}  // namespace sheen::hlsl::lowering
