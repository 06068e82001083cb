#pragma once

#include <functional>

#include "sheen/compile.h"

namespace sheen::driver {

// Runs `work` where the deepest source fits. The source that it is given calls `files` on the caller's own stack.
CompileResult with_large_stack(FileSource& files, const std::function<CompileResult(FileSource&)>& work);

}  // namespace sheen::driver
