#pragma once

#include "spirv/binary/assembler.h"
#include "spirv/context.h"
#include "spirv/interface/varyings.h"
#include "spirv/lower/lower.h"

namespace sheen::spirv {

// Writes OpEntryPoint and its execution modes.
void write_entry_point(Context& context, Assembler& out, const Varyings& varyings, const Lowered& lowered,
                       Word function, Operands interface);

}  // namespace sheen::spirv
