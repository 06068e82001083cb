// What an entry point's attributes say.
#pragma once

#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {

// Reports an attribute that the stage needs and lacks, or has and must not.
ir::StageSettings read_stage_attributes(Shader& shader, const FunctionDeclaration& entry);

// Whether an option or an attribute can mean the function by that name.
bool is_named(const FunctionDeclaration& function, std::string_view name);

// None if the hull shader names none, or nothing that could be one.
const FunctionDeclaration* find_patch_constant_function(const Program& program, const FunctionDeclaration& entry);

}  // namespace sheen::hlsl::lowering
