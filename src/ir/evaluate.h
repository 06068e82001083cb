// The value of a componentwise operation on constants.
#pragma once

#include "ir/module.h"

namespace sheen::ir {

// Wraps and rounds at the type's width, and reads an undefined component as zero. Gives nothing for an operation
// whose value only the device knows, or that only `expand` defines.
ValueId evaluate(Module& module, Op op, TypeId type, Values constants);

// The scalar constant in every component of `value`, if there is one.
ValueId uniform_constant(const Module& module, ValueId value);

// Whether a number and its reciprocal are both normal on any device.
bool is_moderate(Scalar scalar, double value);

}  // namespace sheen::ir
