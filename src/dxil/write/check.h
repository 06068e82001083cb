// The validator's rules for a shader as a whole. A driver trusts whatever is signed.
#pragma once

#include "base/diagnostics.h"
#include "dxil/layout.h"
#include "dxil/shader.h"

namespace sheen::dxil {

// The profile, the stage's settings, and how the signatures agree with them.
void check_stage(const Shader& shader, SourceLoc entry, Diagnostics& diagnostics);

// These two need the survey.
void check_outputs(const Shader& shader, SourceLoc entry, Diagnostics& diagnostics);
void check_resources(const ir::Module& module, const Shader& shader, Layouts& layouts, Diagnostics& diagnostics);

}  // namespace sheen::dxil
