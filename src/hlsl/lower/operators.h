// The built-in operators.
#pragma once

#include "hlsl/lower/place.h"

namespace sheen::hlsl::lowering {

struct Assigned {
  Place target;
  ValueId value;  // Of the whole expression.
};

ValueId unary(Function& function, const UnaryExpression& expression);
ValueId binary(Function& function, const BinaryExpression& expression);
ValueId conditional(Function& function, const ConditionalExpression& expression);
Assigned assign(Function& function, const AssignExpression& expression);
Assigned step(Function& function, const StepExpression& expression);

}  // namespace sheen::hlsl::lowering
