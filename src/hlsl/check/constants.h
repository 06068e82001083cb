// Scalar constant expressions: array sizes, case labels, template arguments and arithmetic on literals.
#pragma once

#include <optional>

#include "hlsl/check/context.h"

namespace sheen::hlsl {

Number convert_number(Number value, ScalarKind from, ScalarKind to);
Number fold(UnaryOperator op, ScalarKind kind, Number operand);
// Nothing for an integer division by zero.
std::optional<Number> fold(BinaryOperator op, ScalarKind kind, Number left, Number right);

// In the expression's own type. Nothing unless it is a constant scalar.
std::optional<Number> evaluate(const Expression* expression);
// Whether it is a constant scalar or vector.
bool is_constant(const Expression* expression);
// Whether it is a constant that takes a vector to work out.
bool reads_vectors(const Expression* expression);
// Nothing unless it is a constant integer, bool or enum.
std::optional<int64_t> evaluate_integer(const Expression* expression);
// Likewise, with an error that begins with `what`.
std::optional<int64_t> require_integer(Context& context, const Expression* expression, std::string_view what);

}  // namespace sheen::hlsl
