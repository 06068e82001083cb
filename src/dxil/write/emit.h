// Turns selected functions into LLVM's instructions, with the declarations and globals that they use.
#pragma once

#include <span>

#include "dxil/bitcode/module.h"
#include "dxil/layout.h"
#include "dxil/shader.h"
#include "dxil/write.h"
#include "dxil/write/linkage.h"
#include "dxil/write/survey.h"

namespace sheen::dxil {

// What a function's code became, for debug information.
struct Trail {
  struct Step {
    uint32_t instruction;  // The first in the body, if it made any.
    ir::ValueId origin;    // None for a jump or a return.
  };

  std::vector<Step> steps;
  Table<ir::ValueId, bitcode::Value> values;
};

// Gives the functions the bodies of `selected`, in order. The output must have them already, and no others.
// Only a library has a linkage.
void emit_code(const ir::Module& module, std::span<const SelectedFunction> selected, const Shader& shader,
               const Options& options, Layouts& layouts, Symbols& symbols, Linkage* linkage, bitcode::Module& output,
               std::vector<Trail>* trails = nullptr);

}  // namespace sheen::dxil
