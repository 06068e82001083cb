// Operators, whether built in or overloaded.
#pragma once

#include "hlsl/check/context.h"

namespace sheen::hlsl {

Expression* check_unary(Context& context, UnaryOperator op, Expression* operand, SourceLoc loc);
Expression* check_step(Context& context, bool is_increment, bool is_postfix, Expression* target, SourceLoc loc);
Expression* check_binary(Context& context, BinaryOperator op, Expression* left, Expression* right, SourceLoc loc);
Expression* check_assign(Context& context, BinaryOperator op, Expression* target, Expression* value, SourceLoc loc);
Expression* check_conditional(Context& context, Expression* condition, Expression* then, Expression* otherwise,
                              SourceLoc loc);
// Makes a scalar bool of what `statement` tests.
Expression* check_condition(Context& context, Expression* condition, std::string_view statement);

}  // namespace sheen::hlsl
