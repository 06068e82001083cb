// Compiles again what a PDB or a container's debug information has recorded.
#pragma once

#include <string>
#include <vector>

#include "driver/options.h"
#include "sheen/file_source.h"

namespace sheen::driver {

// Puts the recorded files in `sources`, and gives the recorded options, overridden by `arguments`. Only those name
// files to write. `command` is what `arguments` alone gave, and `recorded` is its input's contents.
Options options_to_recompile(std::string_view recorded, std::vector<std::string> arguments, const Options& command,
                             MemoryFiles& sources, Diagnostics& diagnostics);

}  // namespace sheen::driver
