#pragma once

#include <string_view>

#include "base/diagnostics.h"
#include "sheen/reflect.h"

namespace sheen::dxil {

// Takes each form of DXIL that sheen::reflect does. Errors are fatal.
reflection::Module reflect(std::string_view bytes, Diagnostics& diagnostics);

}  // namespace sheen::dxil
