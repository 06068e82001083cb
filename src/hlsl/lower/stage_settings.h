// What an entry point's attributes say.
#pragma once

#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {

// Reports an attribute that the stage needs and lacks, or has and must not.
ir::StageSettings read_stage_attributes(Shader& shader, const FunctionDeclaration& entry);

}  // namespace sheen::hlsl::lowering
