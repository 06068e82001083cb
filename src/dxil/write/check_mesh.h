// The validator's rules for mesh and amplification shaders.
#pragma once

#include "dxil/write/survey.h"

namespace sheen::dxil {

// Where the stage's own operations may stand, and how much it may pass on. Needs the survey.
void check_mesh_stage(const ir::Module& module, const SelectedFunction& entry, const Shader& shader,
                      Diagnostics& diagnostics);

}  // namespace sheen::dxil
