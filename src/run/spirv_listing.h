#pragma once

#include <string>
#include <string_view>

#include "base/diagnostics.h"

namespace sheen::run {

// SPIRV-Tools' text, as dxc prints it. Errors are fatal.
std::string list_spirv(std::string_view module, Diagnostics& diagnostics);

}  // namespace sheen::run
