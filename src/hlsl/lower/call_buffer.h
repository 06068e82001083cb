// How C passes a call to an export that is compiled as a kernel.
#pragma once

#include "hlsl/lower/function.h"
#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {

// Declares a buffer that is named `$` and the export's name. Its one struct has a field for each parameter, and then
// `return`; each of those is a struct with an `in`, an `out`, or both. Gives the address of the result, unless that is
// void, and then of each parameter.
ValueList open_call_buffer(Function& function, const Root& root);

}  // namespace sheen::hlsl::lowering
