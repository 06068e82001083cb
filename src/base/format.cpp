// The one place that compiles fmt's implementation, since distributions ship no static library of it.
#define FMT_HEADER_ONLY
#include "base/format.h"

#include <fmt/format.h>

namespace sheen {

std::string format_arguments(std::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace sheen
