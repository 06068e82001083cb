// Which types convert to which, at what cost, and the nodes that do it.
#pragma once

#include <cstdint>
#include <optional>

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// What arithmetic on the two is done in.
ScalarKind common_scalar(ScalarKind a, ScalarKind b);

// Likewise for an enum, which takes on the type of what it meets, whatever it is based on.
ScalarKind enum_meets(const Type* enumeration, ScalarKind other);

// The bits that it promises. Zero for a bool or a literal, which never widen a result.
uint32_t precision_of(ScalarKind kind);

// Whether one numeric type's components can fill another's.
bool shape_converts(const Type* from, const Type* to);
// Whether an implicit conversion exists.
bool converts(Context& context, const Type* from, const Type* to);
// Whether an explicit one does, between plain types.
bool casts(Context& context, const Type* from, const Type* to);

// How poor a match an argument is for a parameter. A call's costs are summed. Nothing if it does not convert.
std::optional<uint64_t> argument_cost(Context& context, const Type* argument, const Type* parameter,
                                      Direction direction);

// Implicitly, with the warnings; an error if it cannot be. To a literal type, it makes a value adapt as literals do.
Expression* convert(Context& context, Expression* operand, const Type* to);
Expression* cast_to(Context& context, Expression* operand, const Type* to, SourceLoc loc);
// One that is known to exist, without warnings.
Expression* apply_conversion(Context& context, Expression* operand, const Type* to);
// What a ConstantBuffer<T> holds; any other operand as it is.
Expression* open_contents(Context& context, Expression* operand);
// The type that a literal takes when nothing asks for another.
ScalarKind natural_scalar(const Expression* operand);
// For an operand that nothing will convert: a literal takes that type, and half of a subscript is an error.
Expression* settle(Context& context, Expression* operand);
// For an operand whose components will fill parts of `whole`: a literal takes a type that loses nothing on the way.
Expression* settle_for(Context& context, Expression* operand, const Type* whole);
// Converts an `in` argument; checks that any other can be written and converts both ways.
Expression* pass_argument(Context& context, Expression* argument, const Type* parameter, Direction direction);
// Warns if `holder` is `globallycoherent` but `value` is not: a resource keeps the coherence that it was made with.
void check_coherence(Context& context, const VariableDeclaration& holder, const Expression* value);
// Reports why not, if the expression cannot be assigned to.
bool require_writable(Context& context, const Expression* target);

}  // namespace sheen::hlsl
