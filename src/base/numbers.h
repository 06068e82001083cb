// Arithmetic on sizes and offsets.
#pragma once

#include <concepts>
#include <type_traits>

namespace sheen {

template <std::unsigned_integral Size>
constexpr Size round_up(Size value, std::type_identity_t<Size> multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace sheen
