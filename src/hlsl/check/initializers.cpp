#include "hlsl/check/initializers.h"

#include <algorithm>

#include "hlsl/builtins/objects.h"
#include "hlsl/check/conversions.h"
#include "hlsl/check/suspicious.h"
#include "hlsl/check/templates.h"
#include "hlsl/check/type_facts.h"

namespace sheen::hlsl {
namespace {

// Fits one argument to the leaves of `type` from `first` on. None if they do not agree.
Expression* fit(Context& context, Expression* argument, const Type* type, uint64_t first) {
  const Type* holder = leaf_holder(type, first);
  if (holder->is(TypeKind::Object) && argument->type->is(TypeKind::Object)) {
    return converts(context, argument->type, holder) ? apply_conversion(context, argument, holder) : nullptr;
  }
  if (holder->is(TypeKind::String) || as_spirv(argument->type) || (as_spirv(holder) && argument->type->is_numeric()))
    return argument->type == holder ? argument : nullptr;
  argument = open_contents(context, argument);
  const Type* from = argument->type;
  if (from->kind > TypeKind::Struct) return nullptr;
  if (from != holder && (is_scoped_enum(from) || (holder->is(TypeKind::Enum) && from->kind <= TypeKind::Enum)))
    return nullptr;
  warn_if_constant_changes(context, argument,
                           holder->is(TypeKind::Vector) ? context.types.scalar(holder->scalar) : holder);
  if (from->is_literal() && holder->kind <= TypeKind::Enum) {
    argument = settle_for(context, argument, from->components() == 1 ? holder : type);
  }
  if (!has_objects(from) && !has_objects(type)) return argument;
  for (uint64_t leaf = 0; leaf < leaf_count(from); ++leaf) {
    const Type* given = leaf_holder(from, leaf);
    const Type* wanted = leaf_holder(type, first + leaf);
    if (given != wanted && (given->is(TypeKind::Object) || wanted->is(TypeKind::Object))) return nullptr;
  }
  return argument;
}

}  // namespace

Expression* check_list(Context& context, const Type* type, Expressions arguments, SourceLoc loc) {
  type = type->plain;
  if (type->innermost()->is_error()) return context.invalid(loc);
  uint64_t given = 0;
  for (Expression*& argument : arguments) {
    if (argument->type->is_error()) return context.invalid(loc);
    Expression* fitted = fit(context, argument, type, given);
    if (!fitted) {
      return context.error(argument->loc, "'{}' cannot initialise this part of '{}'", describe(argument->type),
                           describe(type));
    }
    argument = fitted;
    given += leaf_count(argument->type);
  }
  if (type->is(TypeKind::Array) && type->count == 0) {
    const uint64_t each = std::max<uint64_t>(leaf_count(type->element), 1);
    type = context.types.array(type->element, static_cast<uint32_t>(std::max<uint64_t>((given + each - 1) / each, 1)));
  }
  if (given != leaf_count(type)) {
    return context.error(loc, "'{}' needs {} values, but {} given", describe(type), leaf_count(type),
                         given == 1 ? "1 is" : format("{} are", given));
  }
  return context.value<ConstructExpression>(loc, type, arguments);
}

Expression* check_constructor(Context& context, const Type* type, Expressions arguments, SourceLoc loc) {
  type = type->plain;
  if (arguments.empty() && (is_object(type, ObjectFamily::RayQuery) || is_object(type, ObjectFamily::HitObject))) {
    return context.value<ConstructExpression>(loc, type, arguments);
  }
  complete_instance(context, type, loc);
  if (arguments.size() == 1 && (type->is(TypeKind::Scalar) || !type->is_numeric())) {
    // Unlike a cast, it neither spreads a value nor drops any.
    const Type* from = arguments[0]->type;
    if (type->kind <= TypeKind::Struct && from->kind <= TypeKind::Struct && leaf_count(from) != leaf_count(type))
      return check_list(context, type, arguments, loc);
    Expression* result = cast_to(context, arguments[0], type, loc);
    return result->category == Category::Value ? result : context.value<ConvertExpression>(loc, type, result);
  }
  if (!type->is_numeric() && !type->is_error()) {
    return context.error(loc, "'{}' has no constructor; use a braced list or a cast", describe(type));
  }
  return check_list(context, type, arguments, loc);
}

}  // namespace sheen::hlsl
