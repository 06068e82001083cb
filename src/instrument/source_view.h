// A function's code as its author knows it, from its debug information.
#pragma once

#include "ir/module.h"

namespace sheen::instrument {

// Where each instruction was written. The jumps that only close a region are nowhere, and so is the code that lowering
// or a tool adds.
Table<ir::ValueId, SourceLoc> written_locations(const ir::Module& module, const ir::Function& function);

// The source's function that the location is in; null if there is none.
const ir::DebugScope* function_at(const ir::Module& module, ir::Location location);

// The variable that lives where each pointer points, or that is each handle.
Table<ir::ValueId, ir::VariableId> named_places(const ir::Module& module, const ir::Code& code);

inline bool is_same_line(const SourceMap& sources, SourceLoc a, SourceLoc b) {
  return a && b && sources.position(a).line_text.data() == sources.position(b).line_text.data();
}

constexpr std::string_view heap_name(bool of_samplers) {
  return of_samplers ? "SamplerDescriptorHeap" : "ResourceDescriptorHeap";
}

}  // namespace sheen::instrument
