// Intel's offline compiler, which says "Build succeeded" of binaries that no driver could run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"

namespace sheen::kernel::intel {

struct Build {
  std::string_view spirv;
  std::string_view device;
  std::string options;                    // The compiler's own.
  std::string_view kernel;                // Empty for a library.
  std::vector<std::string_view> exports;  // A library's.
  uint32_t wave_size = 0;                 // Zero if any will do.
  bool traces_rays = false;
  bool wants_assembly = false;
};

struct Binary {
  std::string bytes;
  std::string assembly;
};

// Gives a binary only if it has the code that was asked for, and nothing in it is undefined.
Binary run_ocloc(const Build& build, Diagnostics& diagnostics);

}  // namespace sheen::kernel::intel
