#pragma once

#include "spirv/emit/function_writer.h"

namespace sheen::spirv {

// Writes all of `code` as structured SPIR-V, from the function's first block to its end.
void write_control_flow(const Context& context, Assembler& out, FunctionWriter& writer, const ir::Code& code);

}  // namespace sheen::spirv
