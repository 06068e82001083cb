#pragma once

#include <string>

#include "hlsl/preprocess/preprocessor.h"

namespace sheen::hlsl {

// The text of -P: every token on its own line of its own file, by way of `#line`. Needs `keeps_pragmas`.
std::string print_preprocessed(Preprocessor& preprocessor);

}  // namespace sheen::hlsl
