// The module of the ILDB part: the program again, with debug information.
#pragma once

#include <span>

#include "dxil/container/bytes.h"
#include "dxil/write/emit.h"

namespace sheen::dxil {

// Adds to `program`, which `emit_code` has filled and left `trails` of, and gives the part.
Bytes debug_part(ir::Module& module, std::span<const SelectedFunction> selected, std::span<const Trail> trails,
                 const Shader& shader, const Options& options, Symbols& symbols, bitcode::Module& program);

}  // namespace sheen::dxil
