// `write`, for a library.
#pragma once

#include "dxil/write.h"

namespace sheen::dxil {

std::vector<uint8_t> write_library(ir::Module& module, const Options& options, Diagnostics& diagnostics);

}  // namespace sheen::dxil
