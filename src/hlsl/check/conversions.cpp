#include "hlsl/check/conversions.h"

#include <algorithm>

#include "hlsl/builtins/objects.h"
#include "hlsl/check/builtins.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/suspicious.h"
#include "hlsl/check/templates.h"
#include "hlsl/check/type_facts.h"

namespace sheen::hlsl {
namespace {

// The least of int, uint and int64_t that holds each constant of a literal integer expression.
ScalarKind least_integer(const Expression* literal) {
  if (!literal->type->is_literal()) return ScalarKind::Int;
  switch (literal->kind) {
    case ExpressionKind::Constant: {
      const int64_t value = cast<ConstantExpression>(*literal).value.integer;
      if (value < INT32_MIN || value > UINT32_MAX) return ScalarKind::Int64;
      return value > INT32_MAX ? ScalarKind::Uint : ScalarKind::Int;
    }
    case ExpressionKind::Unary: return least_integer(cast<UnaryExpression>(*literal).operand);
    case ExpressionKind::Binary: {
      const auto& binary = cast<BinaryExpression>(*literal);
      return std::max(least_integer(binary.left), least_integer(binary.right));
    }
    case ExpressionKind::Conditional: {
      const auto& choice = cast<ConditionalExpression>(*literal);
      return std::max(least_integer(choice.then), least_integer(choice.otherwise));
    }
    default: return ScalarKind::Int;
  }
}

// What arithmetic on literals is done in, when its result will become a `wanted`.
ScalarKind working_scalar(const Expression* literal, ScalarKind wanted) {
  if (literal->type->scalar == ScalarKind::LiteralFloat) return info(wanted).is_float() ? wanted : ScalarKind::Float;
  return info(wanted).is_integer() && info(wanted).bits() == 64 ? ScalarKind::Int64 : least_integer(literal);
}

Expression* wrap(Context& context, Expression* operand, const Type* to, Category category = Category::Value) {
  return operand->type == to ? operand : context.expression<ConvertExpression>(operand->loc, to, category, operand);
}

// Rewrites an expression of literal type to give `wanted` scalars. The choice sinks as far as it stays exact.
Expression* make_concrete(Context& context, Expression* literal, ScalarKind wanted) {
  const Type* result = context.types.with_scalar(literal->type, wanted);
  if (!literal->type->is_literal()) return wrap(context, literal, result);
  const auto sink = [&](Expression*& part, ScalarKind kind) {
    part = make_concrete(context, part, kind);
    literal->type = context.types.with_scalar(result, kind);
  };
  switch (literal->kind) {
    case ExpressionKind::Constant: {
      Number& value = as<ConstantExpression>(literal)->value;
      value = convert_number(value, literal->type->scalar, wanted);
      literal->type = result;
      break;
    }
    case ExpressionKind::Swizzle: sink(as<SwizzleExpression>(literal)->base, wanted); break;
    case ExpressionKind::Index: sink(as<IndexExpression>(literal)->base, wanted); break;
    case ExpressionKind::Conditional:
      sink(as<ConditionalExpression>(literal)->then, wanted);
      sink(as<ConditionalExpression>(literal)->otherwise, wanted);
      break;
    case ExpressionKind::Unary: sink(as<UnaryExpression>(literal)->operand, working_scalar(literal, wanted)); break;
    case ExpressionKind::Binary: {
      auto* binary = as<BinaryExpression>(literal);
      const bool is_comma = binary->op == BinaryOperator::Comma;
      const ScalarKind kind = is_comma ? wanted : working_scalar(literal, wanted);
      if (!is_comma) sink(binary->left, kind);
      sink(binary->right, kind);
      break;
    }
    default: return wrap(context, make_concrete(context, as<ConvertExpression>(literal)->operand, wanted), result);
  }
  return wrap(context, literal, result);
}

Expression* base_of(Context& context, Expression* derived, const Type* base) {
  while (derived->type != base) {
    const auto fields = derived->type->structure().fields;
    const VariableDeclaration* path = *std::ranges::find_if(fields, [&](const VariableDeclaration* field) {
      return field->is_base && (field->type == base || derives_from(field->type, base));
    });
    derived = context.expression<MemberExpression>(derived->loc, path->type, derived->category, derived, path);
  }
  return derived;
}

void warn_of_loss(Context& context, const Expression* operand, const Type* to) {
  const Type* from = operand->type;
  if (!from->is_numeric() || !to->is_numeric() || !context.diagnostics.is_enabled(Warning::Conversion)) return;
  const uint32_t kept = precision_of(to->scalar);
  if (kept != 0 && kept < precision_of(from->scalar) && !is_constant(operand)) {
    context.warning(Warning::Conversion, operand->loc, "converting '{}' to '{}' may lose precision", describe(from),
                    describe(to));
  }
  if (to->components() < from->components()) {
    context.warning(Warning::Conversion, operand->loc, "converting '{}' to '{}' drops components", describe(from),
                    describe(to));
  }
}

const VariableDeclaration* root_variable(const Expression* lvalue) {
  if (const auto* member = as<MemberExpression>(lvalue)) return root_variable(member->base);
  if (const auto* swizzle = as<SwizzleExpression>(lvalue)) return root_variable(swizzle->base);
  if (const auto* element = as<IndexExpression>(lvalue)) return root_variable(element->base);
  const auto* variable = as<VariableExpression>(lvalue);
  return variable ? variable->variable : nullptr;
}

bool is_coherent(const Expression* resource) {
  if (const auto* element = as<IndexExpression>(resource)) return is_coherent(element->base);
  if (const auto* member = as<MemberExpression>(resource))
    return member->field->modifiers.has(Modifier::GloballyCoherent);
  if (const auto* call = as<CallExpression>(resource)) return call->function->modifiers.has(Modifier::GloballyCoherent);
  if (const auto* choice = as<ConditionalExpression>(resource))
    return is_coherent(choice->then) && is_coherent(choice->otherwise);
  const auto* variable = as<VariableExpression>(resource);
  return variable && variable->variable->modifiers.has(Modifier::GloballyCoherent);
}

}  // namespace

void check_coherence(Context& context, const VariableDeclaration& holder, const Expression* value) {
  if (!holder.modifiers.has(Modifier::GloballyCoherent) || !value->type->is(TypeKind::Object)) return;
  if (value->kind == ExpressionKind::HeapIndex || is_coherent(value)) return;
  context.warning(Warning::Conversion, value->loc,
                  "this resource is not 'globallycoherent', and holding it in '{}' does not make it so", holder.text());
}

ScalarKind natural_scalar(const Expression* operand) {
  if (!operand->type->is_literal()) return operand->type->scalar;
  return operand->type->scalar == ScalarKind::LiteralFloat ? ScalarKind::Float : least_integer(operand);
}

Expression* settle(Context& context, Expression* operand) {
  if (is_object(operand->type, ObjectFamily::Heap) || is_object(operand->type, ObjectFamily::Levels)) {
    return context.error(operand->loc, "'{}' cannot be used as a value", describe(operand->type));
  }
  return operand->type->is_literal() ? make_concrete(context, operand, natural_scalar(operand)) : operand;
}

Expression* settle_for(Context& context, Expression* operand, const Type* whole) {
  if (!operand->type->is_literal()) return operand;
  const Type* part = whole->innermost();
  if (part->kind <= TypeKind::Enum) return make_concrete(context, operand, part->scalar);
  // Fields differ in type. A constant loses nothing in 64 bits, and folding leaves none of them behind.
  if (!is_constant(operand)) return settle(context, operand);
  return make_concrete(context, operand,
                       info(operand->type->scalar).is_float() ? ScalarKind::Double : ScalarKind::Int64);
}

Expression* open_contents(Context& context, Expression* operand) {
  const Type* contents = operand->type->is(TypeKind::Object) ? contents_of(operand->type) : nullptr;
  return contents ? context.expression<ContentsExpression>(operand->loc, contents, Category::ReadOnly, operand)
                  : operand;
}

Expression* apply_conversion(Context& context, Expression* operand, const Type* to) {
  if (operand->type == to) return operand;
  if (operand->type->is_error() || to->is_error()) return context.invalid(operand->loc);
  if (to->is(TypeKind::Void)) return wrap(context, settle(context, operand), to);
  if (!to->is_literal()) operand = settle_for(context, operand, to);
  if (auto* constant = as<ConstantExpression>(operand);
      constant && (to->is(TypeKind::Scalar) || to->is(TypeKind::Enum))) {
    constant->value = convert_number(constant->value, constant->type->scalar, to->scalar);
    constant->type = to;
    constant->is_as_written = false;
    return constant;
  }
  if (to->is_numeric() && operand->type->is_numeric()) return wrap(context, operand, to);
  if (operand->kind == ExpressionKind::HeapIndex && to->is(TypeKind::Object)) {
    operand->type = to;
    return operand;
  }
  if (!to->is(TypeKind::Object)) operand = open_contents(context, operand);
  return derives_from(operand->type, to) ? base_of(context, operand, to) : wrap(context, operand, to);
}

Expression* convert(Context& context, Expression* operand, const Type* to) {
  to = to->plain;
  if (operand->type == to) return operand;
  if (!converts(context, operand->type, to)) {
    const std::string_view hint = casts(context, operand->type, to) ? " without a cast" : "";
    return context.error(operand->loc, "cannot convert '{}' to '{}'{}", describe(operand->type), describe(to), hint);
  }
  warn_of_loss(context, operand, to);
  warn_if_constant_changes(context, operand, to);
  return apply_conversion(context, operand, to);
}

Expression* cast_to(Context& context, Expression* operand, const Type* to, SourceLoc loc) {
  to = to->plain;
  complete_instance(context, to, loc);
  if (!to->is(TypeKind::Object)) operand = open_contents(context, operand);
  const Type* from = operand->type;
  if (!casts(context, from, to)) return context.error(loc, "cannot cast '{}' to '{}'", describe(from), describe(to));
  const bool only_truncates =
      from->is_numeric() && to->is_numeric() && from->scalar == to->scalar && to->components() <= from->components();
  const bool is_between_structs = to->is(TypeKind::Struct) && from->is(TypeKind::Struct) && !derives_from(from, to);
  const bool is_flat = (is_between_structs || (to->is(TypeKind::Array) && leaf_count(from) > 1)) &&
                       !has_objects(from) && !from->is_literal();
  return only_truncates || is_flat ? wrap(context, operand, to, operand->category)
                                   : apply_conversion(context, operand, to);
}

Expression* pass_argument(Context& context, Expression* argument, const Type* parameter, Direction direction) {
  if (direction == Direction::In) return convert(context, argument, parameter);
  parameter = parameter->plain;
  if (!require_writable(context, argument)) return context.invalid(argument->loc);
  if (derives_from(argument->type, parameter)) return base_of(context, argument, parameter);
  // A scalar takes the first component. DXC spreads one over a vector only beside a change of scalar.
  const Type* given = argument->type;
  const bool spreads = parameter->components() == 1 && parameter->scalar != given->scalar;
  const bool misfits = given->is_numeric() && parameter->is_numeric() && given->components() != 1 &&
                       given->components() != parameter->components() && !spreads;
  if (misfits || !argument_cost(context, argument->type, parameter, direction)) {
    return context.error(argument->loc, "cannot pass '{}' as an output of type '{}'", describe(argument->type),
                         describe(parameter));
  }
  return argument;
}

bool require_writable(Context& context, const Expression* target) {
  if (target->category == Category::Writable) return true;
  if (target->type->is_error()) return false;
  const VariableDeclaration* variable = root_variable(target);
  if (target->category == Category::Value) {
    const bool repeats =
        target->kind == ExpressionKind::Swizzle && cast<SwizzleExpression>(*target).base->category != Category::Value;
    context.error(target->loc,
                  repeats ? "cannot assign to a swizzle that repeats a component" : "expression is not assignable");
  } else if (variable && variable->storage == Storage::Uniform) {
    context.error(target->loc, "cannot assign to '{}': a global is read-only unless it is 'static'", variable->text());
  } else if (variable && variable->modifiers.has(Modifier::Const)) {
    context.error(target->loc, "cannot assign to '{}', which is 'const'", variable->text());
  } else {
    context.error(target->loc, "cannot assign to read-only memory");
  }
  return false;
}

}  // namespace sheen::hlsl
