// Passes by name, for `--passes`: the way to test one pass alone.
#pragma once

#include <string_view>

#include "base/diagnostics.h"
#include "driver/pipeline.h"

namespace sheen::driver {

// `names` are parted by commas. Stops at the first pass that reports an error.
void run_named_passes(std::string_view names, ir::Module& module, PassObserver& observer, Diagnostics& diagnostics);

}  // namespace sheen::driver
