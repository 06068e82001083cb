// The names that reflection libraries and engines expect, which are DXC's.
#pragma once

#include <string>

#include "ir/module.h"

namespace sheen::spirv {

// Of the struct that a buffer's variable points to: `type.StructuredBuffer.Light`.
std::string block_name(const ir::Types& types, const ir::Global& buffer);

// For SPV_GOOGLE_user_type: `rwtexture2d:<float4>`. Empty if the resource has none.
std::string user_type(const ir::Types& types, const ir::Global& resource);

}  // namespace sheen::spirv
