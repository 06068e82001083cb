// Which types convert to which, at what cost, and the nodes that do it.
#pragma once

#include <cstdint>
#include <optional>

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// What arithmetic on the two is done in.
ScalarKind common_scalar(ScalarKind a, ScalarKind b);

// Whether an implicit conversion exists.
bool converts(Context& context, const Type* from, const Type* to);

// How poor a match an argument is for a parameter. A call's costs are summed. Nothing if it does not convert.
std::optional<uint64_t> argument_cost(Context& context, const Type* argument, const Type* parameter,
                                      Direction direction);

// Implicitly, with the warnings; an error if it cannot be. To a literal type, it makes a value adapt as literals do.
Expression* convert(Context& context, Expression* operand, const Type* to);
Expression* cast_to(Context& context, Expression* operand, const Type* to, SourceLoc loc);
// Gives an operand of literal type the type that it has when nothing asks for another: int or float, as a rule.
Expression* settle(Context& context, Expression* operand);
// Converts an `in` argument; checks that any other can be written and converts both ways.
Expression* pass_argument(Context& context, Expression* argument, const Type* parameter, Direction direction);
// Reports why not, if the expression cannot be assigned to.
bool require_writable(Context& context, const Expression* target);

}  // namespace sheen::hlsl
