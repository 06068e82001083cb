// The decorations that a shader spells out for itself.
#pragma once

#include "spirv/binary/assembler.h"

namespace sheen::spirv {

void write_decoration(Assembler& out, const ir::SpirvDecoration& decoration, Word target,
                      std::optional<uint32_t> member = {});

}  // namespace sheen::spirv
