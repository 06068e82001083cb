#pragma once

#include "dxil/shader.h"
#include "ir/module.h"

namespace sheen::dxil {

// Which inputs, and whether the view's index, can change each output: through values, branches or variables.
Dependencies find_dependencies(const ir::Module& selected, const Shader& shader);

}  // namespace sheen::dxil
