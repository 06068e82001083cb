// Compiles kernels ahead of time, for a C or C++ program to link.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "kernel/cpu/options.h"

namespace sheen::kernel::cpu {

struct LinkableKernels {
  std::string object;
  std::string header;
};

// Takes what Kernel::compile does, or a library's exports. Every name in C begins with `prefix`. Errors are fatal.
LinkableKernels compile_ahead(ir::Module& module, const Options& options, std::string_view prefix,
                              Diagnostics& diagnostics);

}  // namespace sheen::kernel::cpu
