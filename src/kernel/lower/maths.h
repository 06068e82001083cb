// The four functions that GPUs have in hardware, and that shaders therefore call freely, as short polynomials. A call
// to a library would cost more in saved registers alone. They flush denormals, which Direct3D allows by default.
#pragma once

#include "ir/builder.h"

namespace sheen::kernel {

// Gives nothing unless it is `exp2`, `log2`, `sin` or `cos` of an f32.
ir::ValueId approximate(ir::Builder& builder, ir::Op op, ir::ValueId x);

}  // namespace sheen::kernel
