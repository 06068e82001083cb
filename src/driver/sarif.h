#pragma once

#include <string>

#include "base/diagnostics.h"

namespace sheen::driver {

// A SARIF 2.1.0 log of one run. Notes, and the includes that led to a file, are a result's related locations.
std::string sarif_text(const Diagnostics& diagnostics, const SourceMap& sources);

}  // namespace sheen::driver
