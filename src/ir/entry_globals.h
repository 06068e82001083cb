// Lets work on one entry point of a library take no longer for the library's other globals.
#pragma once

#include <map>
#include <vector>

#include "ir/module.h"

namespace sheen::ir {

struct InDeclaredOrder {
  bool operator()(GlobalId a, GlobalId b) const { return a.index < b.index; }
};

// Rows for only some globals.
template <class Row>
using GlobalMap = std::map<GlobalId, Row, InDeclaredOrder>;

// By entry point: the varyings, payloads, ports and parameters that it receives, in order.
inline std::vector<std::vector<GlobalId>> globals_by_entry(const Module& module) {
  std::vector<std::vector<GlobalId>> lists(module.entry_points.size());
  for (const GlobalId id : module.globals.ids()) {
    const Global& global = module.globals[id];
    if (global.entry) {
      if (*global.entry < lists.size()) lists[*global.entry].push_back(id);
    } else if (is_varying(global.space) || global.space == Space::MeshPayload) {
      for (std::vector<GlobalId>& list : lists) list.push_back(id);
    }
  }
  return lists;
}

}  // namespace sheen::ir
