#pragma once

#include <string_view>

#include "base/diagnostics.h"
#include "sheen/reflect.h"

namespace sheen::driver {

// Of whatever sheen::reflect takes. Errors are fatal.
reflection::Module reflect_object(std::string_view bytes, Diagnostics& diagnostics);

}  // namespace sheen::driver
