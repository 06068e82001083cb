// fmt's formatting behind its lightest header. Arguments are numbers and strings.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace sheen {

std::string format_arguments(std::string_view pattern, fmt::format_args arguments);

template <class... Arguments>
std::string format(std::string_view pattern, const Arguments&... arguments) {
  return format_arguments(pattern, fmt::make_format_args(arguments...));
}

}  // namespace sheen
