// Which lanes of a quad each derivative subtracts.
#pragma once

#include <cstdint>

#include "kernel/op_rows.h"

namespace sheen::kernel {

// The near lane's number is a lane's own with the bits `cleared` cleared. The far one's also has the bit `direction`.
struct Derivative {
  uint32_t cleared;
  uint32_t direction;
};

inline constexpr Row<Derivative> kDerivatives[] = {
    {ir::Op::Ddx, {3, 1}}, {ir::Op::DdxCoarse, {3, 1}}, {ir::Op::DdxFine, {1, 1}},
    {ir::Op::Ddy, {3, 2}}, {ir::Op::DdyCoarse, {3, 2}}, {ir::Op::DdyFine, {2, 2}},
};

}  // namespace sheen::kernel
