// For `sweep`: says again, of values that survive, what the notes said of those that do not.
#pragma once

#include "ir/module.h"

namespace sheen::passes {

// Each instruction's fate is itself if it stays, the value that replaces it, or none. Afterwards every note stands
// before an instruction that stays, and names no value that does not.
void salvage_notes(const ir::Module& module, ir::Code& code, const Table<ir::ValueId, ir::ValueId>& fates);

}  // namespace sheen::passes
