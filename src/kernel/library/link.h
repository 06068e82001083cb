#pragma once

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::kernel::library {

// Turns each operation on a texture, typed buffer, sampler or ray query into calls of the built-in library, which
// reaches them as raw buffers. Needs no loose handles, and brings back that form, calls and aggregate values.
// Returns whether there was any such operation.
bool link(ir::Module& module, bool has_hardware_rays, Diagnostics& diagnostics);

}  // namespace sheen::kernel::library
