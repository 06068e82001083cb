#pragma once

#include <string_view>

namespace sheen::driver {

// Removes the text up to the next separator from `rest`, and gives it.
constexpr std::string_view take_word(std::string_view& rest, char separator = ' ') {
  const std::string_view word = rest.substr(0, rest.find(separator));
  rest.remove_prefix(word.size() == rest.size() ? word.size() : word.size() + 1);
  return word;
}

}  // namespace sheen::driver
