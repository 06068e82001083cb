// What a library's function asks of whatever runs it, worked out as validators do: they compare the answers.
#pragma once

#include "dxil/library.h"
#include "dxil/write/survey.h"

namespace sheen::dxil {

// The symbols of its `call_external` instructions, in order of first use.
std::vector<std::string_view> symbols_called(const ir::Module& module, const ir::Code& code);

// Reports the first thing that a function does which the shader that calls it cannot.
void check_callee(const ir::Module& module, const SelectedFunction& callee, const Shader& shader,
                  Diagnostics& diagnostics);

// Fills in its stages and its least Shader Model. Its flags and its callees, which are among `others`, must be known.
void find_needs(const ir::Module& module, const SelectedFunction& selected, uint32_t validator_minor,
                std::span<const LibraryFunction> others, LibraryFunction& function);

}  // namespace sheen::dxil
