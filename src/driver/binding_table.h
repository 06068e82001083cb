// Registers that come from a table rather than from the source: -import-binding-table and -binding-table-define.
#pragma once

#include <string_view>

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::driver {

// `table` is CSV with the columns ResourceName, Binding and Space, whose rows may also end in semicolons.
// A resource that names its own register keeps it. Messages point at `start` plus an offset, if `is_verbatim`.
void apply_binding_table(std::string_view table, SourceLoc start, bool is_verbatim, ir::Module& module,
                         Diagnostics& diagnostics);

}  // namespace sheen::driver
