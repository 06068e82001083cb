#pragma once

#include "dxil/read/input.h"
#include "ir/module.h"

namespace sheen::dxil::lifting {

// From a library's RDAT part, since its module need not have them.
void read_subobjects(const Input& runtime_data, ir::Module& module);

}  // namespace sheen::dxil::lifting
