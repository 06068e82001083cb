// Inserts lines, scopes and variables' values into a function that has been written.
#pragma once

#include "spirv/emit/debug_entities.h"
#include "spirv/emit/function_writer.h"

namespace sheen::spirv {

void annotate_function(Context& context, Assembler& out, TypeWriter& types, DebugEntities& entities,
                       const FunctionWriter& writer, Word function);

}  // namespace sheen::spirv
