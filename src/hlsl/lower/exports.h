#pragma once

#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {

// For a kernel target, makes each `export` function a compute shader of one thread, which takes its call from a
// buffer that is named `$` and the function's name. The buffer's one struct has a field for each parameter, and then
// `return`; each of those is a struct with an `in`, an `out`, or both.
void lower_exports_as_kernels(Shader& shader);

}  // namespace sheen::hlsl::lowering
