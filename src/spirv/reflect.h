#pragma once

#include <string_view>

#include "base/diagnostics.h"
#include "sheen/reflect.h"

namespace sheen::spirv {

// Of any compiler's module. Errors are fatal.
reflection::Module reflect(std::string_view bytes, Diagnostics& diagnostics);

}  // namespace sheen::spirv
