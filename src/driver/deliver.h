#pragma once

#include "sheen/compile.h"

namespace sheen::driver {

// Does with a result what a command line should: prints its text and diagnostics, and writes its files.
// Returns false, having said why, if it could not.
bool deliver(const CompileResult& result);

// Whether diagnostics go to a terminal whose user takes colour.
bool terminal_shows_color();

}  // namespace sheen::driver
