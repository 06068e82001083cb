// The value of a componentwise operation on one component. evaluate.cpp defines these, and folds with them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "ir/ops.h"

namespace sheen::ir {

// One scalar, read in each way that an operation may want.
struct Number {
  uint64_t bits = 0;
  int64_t integer = 0;
  double real = 0;
};
using Numbers = std::array<Number, 3>;

// Operations whose result is a pattern of bits, of which the caller keeps `width`.
std::optional<uint64_t> bit_result(Op op, int width, const Numbers& numbers);

// Operations whose result the caller rounds. A double has so many spare bits that the last few, in which maths
// libraries differ, are rounded away; HLSL has no transcendental functions of doubles.
std::optional<double> real_result(Op op, int width, const Numbers& numbers);

}  // namespace sheen::ir
