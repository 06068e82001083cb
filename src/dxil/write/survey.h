// What the selected code uses and needs. Validators work this out again, and refuse any difference.
#pragma once

#include <span>

#include "base/diagnostics.h"
#include "dxil/layout.h"
#include "dxil/shader.h"
#include "dxil/write.h"
#include "dxil/write/flow_graph.h"

namespace sheen::dxil {

struct SelectedFunction {
  const ir::Function* function;
  FlowGraph graph;
  std::vector<ir::GlobalId> parameters;  // In a library, the Passed globals that it receives.
};

// Fills in the shader's resources, its flags and the masks of its signatures. Reports the operations that its stage
// or model lacks.
void survey(const ir::Module& module, std::span<const SelectedFunction> functions, const Options& options,
            Layouts& layouts, Shader& shader, Diagnostics& diagnostics);

}  // namespace sheen::dxil
