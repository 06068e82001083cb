// What the options ask of a finished container: parts to take copies of, to leave out, and to put in.
#pragma once

#include "driver/options.h"
#include "sheen/compile.h"

namespace sheen::driver {

// Changes `result.object`, and adds the files that it reads and writes. With `copies_all`, fills the result's
// reflection, hash and root signature even if no option asks for them.
void edit_container(CompileResult& result, const Options& options, bool copies_all, FileSource& files,
                    Diagnostics& diagnostics);

}  // namespace sheen::driver
