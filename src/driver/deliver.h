#pragma once

#include "sheen/compile.h"

namespace sheen::driver {

// Does with a result what a command line should: prints its text and diagnostics, and writes its files.
// Returns false, having said why, if it could not.
bool deliver(const CompileResult& result);

}  // namespace sheen::driver
