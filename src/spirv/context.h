// What every part of the back end works on.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "ir/entry_globals.h"
#include "spirv/write.h"

namespace sheen::spirv {

struct Context {
  ir::Module& module;
  const Options& options;
  Diagnostics& diagnostics;
  ir::EntryPoint entry;  // The one at hand.
  uint32_t entry_index = 0;
  ir::Location location;  // Of the instruction or declaration at hand, which errors point to.
  std::vector<std::vector<ir::GlobalId>> globals_by_entry = ir::globals_by_entry(module);

  // Those that the entry point at hand had before lowering.
  std::span<const ir::GlobalId> own_globals() const { return globals_by_entry[entry_index]; }
  bool has(Environment environment) const { return options.environment >= environment; }
  void enter(uint32_t index) {
    entry_index = index;
    entry = module.entry_points[index];
    point_to(entry.loc);
  }
  void point_to(SourceLoc loc) { location = {loc.offset}; }

  template <class... Arguments>
  void error(std::string_view pattern, const Arguments&... arguments) const {
    diagnostics.error(module.source_loc(location), pattern, arguments...);
  }
};

}  // namespace sheen::spirv
