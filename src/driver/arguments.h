#pragma once

#include <span>
#include <string>

#include "base/diagnostics.h"
#include "driver/options.h"
#include "sheen/file_source.h"

namespace sheen::driver {

// Gives complete and consistent options unless it reports an error, and sets the policy for warnings.
// `files` tells an absolute path from an option that starts with a slash.
Options parse_arguments(std::span<const std::string> arguments, FileSource& files, Diagnostics& diagnostics);

}  // namespace sheen::driver
