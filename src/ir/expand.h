// The definitions of the operations that have the Expands trait.
#pragma once

#include "ir/builder.h"

namespace sheen::ir {

// Builds the operation from others, none of which has the trait.
ValueId expand(Builder& builder, Op op, TypeId type, Values operands);

}  // namespace sheen::ir
