// Warnings about legal code that is probably a slip. Each is DXC's, and is given no more often than DXC gives it.
#pragma once

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// For an expression that stands as a statement.
void warn_if_unused(Context& context, const Expression* expression);
// For a condition that does not begin with a bracket.
void warn_if_assigns(Context& context, const Expression* condition);
// For what initialises a variable, a parameter or a result.
void warn_if_comma(Context& context, const Expression* initializer);
// Before an implicit conversion.
void warn_if_constant_changes(Context& context, const Expression* operand, const Type* to);
void warn_if_bits_are_lost(Context& context, const VariableDeclaration& field, const Expression* value);
void warn_of_missed_cases(Context& context, const SwitchStatement& choice);
// For the name of a numeric type that these options replace with another.
void warn_of_promotion(Context& context, std::string_view name, const Type* type, SourceLoc loc);

// An operator, and those at the top of its two operands: `None` for an operand that has none, or is in brackets.
struct OperatorNest {
  BinaryOperator op;
  BinaryOperator left;
  BinaryOperator right;
  bool is_from_macro;
  SourceLoc loc;
};
// A quick test of whether `warn_of_precedence` has anything to look at.
inline bool may_mislead(const OperatorNest& nest) {
  return nest.op >= BinaryOperator::ShiftLeft &&
         (nest.left != BinaryOperator::None || nest.right != BinaryOperator::None);
}
void warn_of_precedence(Context& context, const OperatorNest& nest, const Expression* left, const Expression* right);

}  // namespace sheen::hlsl
