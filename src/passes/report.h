#pragma once

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::passes {

// Follows a diagnostic in inlined code with the calls that led there, innermost first. The fault is often an argument.
inline void note_calls(const ir::Module& module, ir::Location location, Diagnostics& diagnostics) {
  if (!location.is_inlined()) return;
  const ir::InlinedLocation& inlined = module.inlined_locations[location.bits - ir::Location::kInlinedBit];
  note_calls(module, inlined.original, diagnostics);
  if (const SourceLoc call = module.source_loc(inlined.call)) diagnostics.note(call, "called from here");
  note_calls(module, inlined.call, diagnostics);
}

template <class... Arguments>
void report(const ir::Module& module, ir::Location location, Diagnostics& diagnostics, std::string_view pattern,
            const Arguments&... arguments) {
  diagnostics.error(module.source_loc(location), pattern, arguments...);
  note_calls(module, location, diagnostics);
}

}  // namespace sheen::passes
