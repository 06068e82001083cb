// How the built-in library reaches a texture, typed buffer, sampler or acceleration structure.
#pragma once

#include "ir/builder.h"

namespace sheen::kernel {

// A raw buffer's handle to the bytes of any other handle's descriptor. `size`, `raw_pointer`, loads, stores and atomics
// work on it as on any raw buffer. It may be passed, selected and carried; `legalize_resources` must not see it.
ir::ValueId raw_view(ir::Builder& builder, ir::ValueId handle, ir::ResourceAccess access);

}  // namespace sheen::kernel
