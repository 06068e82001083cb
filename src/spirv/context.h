// What every part of the back end works on.
#pragma once

#include <string_view>

#include "base/diagnostics.h"
#include "ir/module.h"
#include "spirv/write.h"

namespace sheen::spirv {

struct Context {
  ir::Module& module;
  const ir::EntryPoint& entry;
  const Options& options;
  Diagnostics& diagnostics;
  ir::Location location;  // Of the instruction or declaration at hand, which errors point to.

  bool has(Environment environment) const { return options.environment >= environment; }
  void point_to(SourceLoc loc) { location = {loc.offset}; }

  template <class... Arguments>
  void error(std::string_view pattern, const Arguments&... arguments) const {
    diagnostics.error(module.source_loc(location), pattern, arguments...);
  }
};

}  // namespace sheen::spirv
