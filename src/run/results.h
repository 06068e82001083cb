#pragma once

#include "base/diagnostics.h"
#include "run/pipeline.h"

namespace sheen::run {

// Reports an error unless the result holds.
bool check_result(const Result& result, Diagnostics& diagnostics);

}  // namespace sheen::run
