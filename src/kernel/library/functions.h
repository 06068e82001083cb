// The library's functions, compiled from their HLSL into a kernel's module.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::kernel::library {

class Functions {
 public:
  // Adds the named functions, and what they call, to the module. Only the files that it lists are read.
  Functions(ir::Module& module, std::vector<std::string> names, const std::vector<std::string>& files,
            Diagnostics& diagnostics);

  ir::FunctionId operator[](std::string_view name) const;

 private:
  std::vector<std::string> names_;
  uint32_t first_;
};

}  // namespace sheen::kernel::library
