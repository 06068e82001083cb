// The validator's rules for the code of a node shader.
#pragma once

#include "dxil/write/flow_graph.h"
#include "dxil/write/survey.h"

namespace sheen::dxil {

// Records may not be used where every path has completed them.
void check_completed_records(const ir::Module& module, const SelectedFunction& node, Diagnostics& diagnostics);

}  // namespace sheen::dxil
