#include "hlsl/check/operators.h"

#include <algorithm>

#include "hlsl/builtins/objects.h"
#include "hlsl/check/calls.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/conversions.h"
#include "hlsl/check/suspicious.h"

namespace sheen::hlsl {
namespace {

enum class Family : uint8_t { Arithmetic, Shift, Bitwise, Order, Equality, Logical, Other };

struct OperatorInfo {
  std::string_view spelling;
  Family family;
};

// By BinaryOperator.
constexpr OperatorInfo kOperators[] = {
    {"+", Family::Arithmetic}, {"-", Family::Arithmetic}, {"*", Family::Arithmetic}, {"/", Family::Arithmetic},
    {"%", Family::Arithmetic}, {"<<", Family::Shift},     {">>", Family::Shift},     {"&", Family::Bitwise},
    {"|", Family::Bitwise},    {"^", Family::Bitwise},    {"<", Family::Order},      {">", Family::Order},
    {"<=", Family::Order},     {">=", Family::Order},     {"==", Family::Equality},  {"!=", Family::Equality},
    {"&&", Family::Logical},   {"||", Family::Logical},   {",", Family::Other},      {"", Family::Other},
};
const OperatorInfo& info(BinaryOperator op) { return kOperators[static_cast<size_t>(op)]; }

// By UnaryOperator.
constexpr std::string_view kUnarySpellings[] = {"+", "-", "~", "!"};

Expression* as_number(Context& context, Expression* operand) {
  const Type* type = operand->type;
  return type->is(TypeKind::Enum) ? apply_conversion(context, operand, context.types.scalar(type->scalar)) : operand;
}

// Converts an enum that meets a number.
Expression* beside(Context& context, Expression* operand, const Type* other) {
  if (!operand->type->is(TypeKind::Enum) || is_scoped_enum(operand->type) || !other->is_numeric()) return operand;
  return apply_conversion(context, operand, context.types.scalar(enum_meets(operand->type, other->scalar)));
}

// Literals compare exactly, so a negative one needs 64 bits beside one that fills 32.
bool may_be_negative(const Expression* literal) {
  if (const auto* choice = as<ConditionalExpression>(literal))
    return may_be_negative(choice->then) || may_be_negative(choice->otherwise);
  return evaluate_integer(literal).value_or(-1) < 0;
}

ScalarKind compared_scalar(const Expression* left, const Expression* right) {
  const ScalarKind kind = common_scalar(natural_scalar(left), natural_scalar(right));
  return kind == ScalarKind::Uint && (may_be_negative(left) || may_be_negative(right)) ? ScalarKind::Int64 : kind;
}

// One component spreads to the other's shape; otherwise the larger is cut down. None if neither fits.
const Type* common_shape(const Type* left, const Type* right) {
  const bool is_left_larger = left->components() >= right->components();
  const Type* larger = is_left_larger ? left : right;
  const Type* smaller = is_left_larger ? right : left;
  if (shape_converts(smaller, larger)) return larger;
  return shape_converts(larger, smaller) ? smaller : nullptr;
}

// The scalar that both operands convert to; nothing, with an error, if the operator does not take them.
std::optional<ScalarKind> operand_scalar(Context& context, BinaryOperator op, const Expression* left,
                                         const Expression* right, SourceLoc loc) {
  const Family family = info(op).family;
  const ScalarKind a = left->type->scalar;
  const ScalarKind b = right->type->scalar;
  if (family == Family::Logical) return ScalarKind::Bool;
  ScalarKind kind = common_scalar(a, b);
  if ((family == Family::Shift || family == Family::Bitwise) && info(kind).is_float()) {
    context.error(loc, "'{}' needs integers, not '{}' and '{}'", info(op).spelling, describe(left->type),
                  describe(right->type));
    return std::nullopt;
  }
  if (family == Family::Shift) kind = a;
  if (family == Family::Shift && is_literal(a) && !is_literal(b)) {
    kind = b == ScalarKind::Uint ? b : ScalarKind::Int;
    context.warning(Warning::AmbiguousLiteralShift, loc, "the literal is shifted as '{}'; give it a suffix or a cast",
                    info(kind).name);
  }
  if (kind == ScalarKind::Bool && family != Family::Equality) kind = ScalarKind::Int;
  const bool divides = op == BinaryOperator::Divide || op == BinaryOperator::Remainder;
  if ((divides && info(kind).least_bits != 0 && info(kind).is_signed() && info(kind).is_integer()) ||
      (op == BinaryOperator::Remainder && kind == ScalarKind::Double)) {
    context.error(loc, "'{}' does not take '{}'", info(op).spelling, info(kind).name);
    return std::nullopt;
  }
  return kind;
}

Expression* reject(Context& context, BinaryOperator op, const Expression* left, const Expression* right,
                   SourceLoc loc) {
  return context.error(loc, "'{}' does not take '{}' and '{}'", info(op).spelling, describe(left->type),
                       describe(right->type));
}

// A shift's count loses nothing that matters.
Expression* convert_right(Context& context, BinaryOperator op, Expression* right, const Type* to) {
  return info(op).family == Family::Shift ? apply_conversion(context, right, to) : convert(context, right, to);
}

Expression* numeric_binary(Context& context, BinaryOperator op, Expression* left, Expression* right, SourceLoc loc) {
  const Family family = info(op).family;
  if (family == Family::Logical && context.options.version >= 2021 &&
      (!left->type->is(TypeKind::Scalar) || !right->type->is(TypeKind::Scalar))) {
    return context.error(loc, "'{}' takes only scalars from HLSL 2021; use '{}(a, b)'", info(op).spelling,
                         op == BinaryOperator::And ? "and" : "or");
  }
  const Type* shape = common_shape(left->type, right->type);
  if (!shape) return reject(context, op, left, right, loc);
  std::optional<ScalarKind> kind = operand_scalar(context, op, left, right, loc);
  if (!kind) return context.invalid(loc);

  const bool gives_bool = family >= Family::Order;
  const auto* a = as<ConstantExpression>(left);
  const auto* b = as<ConstantExpression>(right);
  if (a && b) {
    const Number x = convert_number(a->value, a->type->scalar, *kind);
    if (const std::optional<Number> folded = fold(op, *kind, x, convert_number(b->value, b->type->scalar, *kind))) {
      return context.value<ConstantExpression>(loc, context.types.scalar(gives_bool ? ScalarKind::Bool : *kind),
                                               *folded);
    }
  }
  if (gives_bool && is_literal(*kind)) kind = compared_scalar(left, right);
  const Type* operands = context.types.with_scalar(shape, *kind);
  left = convert(context, left, operands);
  right = convert_right(context, op, right, operands);
  const Type* result = gives_bool ? context.types.with_scalar(shape, ScalarKind::Bool) : operands;
  return context.value<BinaryExpression>(loc, result, op, left, right);
}

// From HLSL 202x, two scalars meet as in C: an integer becomes at least an `int`, and the wider one's sign wins.
ScalarKind conditional_scalar(const Context& context, const Type* then, const Type* otherwise) {
  const auto follows_c = [](const Type* type) {
    return type->is(TypeKind::Scalar) && !info(type->scalar).is_float() && info(type->scalar).least_bits == 0;
  };
  const bool are_floats = info(then->scalar).is_float() && info(otherwise->scalar).is_float();
  if (context.options.version > 2021 && are_floats && then->is(TypeKind::Scalar) && otherwise->is(TypeKind::Scalar))
    return std::max(then->scalar, otherwise->scalar);
  if (context.options.version <= 2021 || then->scalar == otherwise->scalar || !follows_c(then) ||
      !follows_c(otherwise)) {
    return common_scalar(then->scalar, otherwise->scalar);
  }
  const auto promote = [](ScalarKind kind) { return precision_of(kind) < 32 ? ScalarKind::Int : kind; };
  const ScalarKind a = promote(then->scalar);
  const ScalarKind b = promote(otherwise->scalar);
  if (precision_of(a) == precision_of(b)) return common_scalar(a, b);
  return precision_of(a) > precision_of(b) ? a : b;
}

const Type* conditional_type(Context& context, const Type* condition, const Type* then, const Type* otherwise) {
  if (then == otherwise && (then->is(TypeKind::Object) || then->is(TypeKind::Enum))) {
    return condition->components() == 1 ? then : nullptr;
  }
  if (!then->is_numeric() || !otherwise->is_numeric()) return nullptr;
  const Type* shape = common_shape(then, otherwise);
  if (!shape) return nullptr;
  if (shape->components() == 1) shape = condition->components() == 1 ? context.types.scalar(shape->scalar) : condition;
  if (condition->components() != 1 && (condition->rows != shape->rows || condition->count != shape->count))
    return nullptr;
  return context.types.with_scalar(shape, conditional_scalar(context, then, otherwise));
}

}  // namespace

Expression* check_unary(Context& context, UnaryOperator op, Expression* operand, SourceLoc loc) {
  if (operand->type->is_error()) return context.invalid(loc);
  const std::string_view spelling = kUnarySpellings[static_cast<size_t>(op)];
  if (operand->type->is(TypeKind::Struct)) return call_operator(context, spelling, operand, {}, loc);
  if (const Type* type = operand->type; type->is(TypeKind::Enum) && !is_scoped_enum(type)) {
    Expression* result = check_unary(context, op, as_number(context, operand), loc);
    return op == UnaryOperator::Not ? result : apply_conversion(context, result, type);
  }
  ScalarKind kind = operand->type->scalar;
  if (!operand->type->is_numeric() || (op == UnaryOperator::Complement && info(kind).is_float())) {
    return context.error(loc, "'{}' does not take '{}'", spelling, describe(operand->type));
  }
  if (op == UnaryOperator::Not) {
    kind = ScalarKind::Bool;
  } else if (kind == ScalarKind::Bool) {
    kind = ScalarKind::Int;
  }
  operand = apply_conversion(context, operand, context.types.with_scalar(operand->type, kind));
  if (auto* constant = as<ConstantExpression>(operand)) {
    constant->value = fold(op, kind, constant->value);
    constant->loc = loc;
    return constant;
  }
  return context.value<UnaryExpression>(loc, operand->type, op, operand);
}

Expression* check_step(Context& context, bool is_increment, bool is_postfix, Expression* target, SourceLoc loc) {
  if (!require_writable(context, target)) return context.invalid(loc);
  if (!target->type->is_numeric() || target->type->scalar == ScalarKind::Bool) {
    return context.error(loc, "'{}' does not take '{}'", is_increment ? "++" : "--", describe(target->type));
  }
  return context.expression<StepExpression>(loc, target->type, is_postfix ? Category::Value : Category::Writable,
                                            is_increment, is_postfix, target);
}

Expression* check_binary(Context& context, BinaryOperator op, Expression* left, Expression* right, SourceLoc loc) {
  if (left->type->is_error() || right->type->is_error()) return context.invalid(loc);
  if (op == BinaryOperator::Comma) {
    if (has_operator(context, left->type, ",")) return call_operator(context, ",", left, {&right, 1}, loc);
    return context.value<BinaryExpression>(loc, right->type, op, settle(context, left), right);
  }
  if (!left->type->is_numeric() || !right->type->is_numeric()) {
    const Family family = info(op).family;
    const Type* type = left->type;
    if (type->is(TypeKind::Struct)) return call_operator(context, info(op).spelling, left, {&right, 1}, loc);
    const bool share_enum =
        type == right->type && type->is(TypeKind::Enum) && (!is_scoped_enum(type) || family == Family::Equality);
    const auto takes = [&](const Type* one, const Type* other) {
      return one->is_numeric() ||
             (one->is(TypeKind::Enum) && !is_scoped_enum(one) && (other->is_numeric() || family == Family::Logical));
    };
    if (!share_enum && (!takes(type, right->type) || !takes(right->type, type)))
      return reject(context, op, left, right, loc);
    if (family != Family::Shift) left = beside(context, left, right->type);
    right = as_number(context, beside(context, right, type));
    Expression* result = numeric_binary(context, op, as_number(context, left), right, loc);
    // Unlike in C++, arithmetic within one enum stays in it, so flags need no casts.
    return share_enum && family < Family::Order ? apply_conversion(context, result, type) : result;
  }
  return numeric_binary(context, op, left, right, loc);
}

Expression* check_assign(Context& context, BinaryOperator op, Expression* target, Expression* value, SourceLoc loc) {
  if (value->type->is_error() || !require_writable(context, target)) return context.invalid(loc);
  if (op == BinaryOperator::None) {
    if (const auto* member = as<MemberExpression>(target)) warn_if_bits_are_lost(context, *member->field, value);
    value = convert(context, value, target->type);
    if (const auto* holder = as<VariableExpression>(target)) check_coherence(context, *holder->variable, value);
  } else {
    const bool is_bool_arithmetic = target->type->scalar == ScalarKind::Bool && info(op).family != Family::Bitwise;
    const bool is_number = target->type->kind <= TypeKind::Enum && !is_scoped_enum(target->type);
    if (!is_number || is_bool_arithmetic || !converts(context, value->type, target->type)) {
      return context.error(loc, "'{}=' does not take '{}' and '{}'", info(op).spelling, describe(target->type),
                           describe(value->type));
    }
    value = as_number(context, beside(context, value, target->type));
    const std::optional<ScalarKind> kind = operand_scalar(context, op, target, value, loc);
    if (!kind) return context.invalid(loc);
    value = convert_right(context, op, value, context.types.with_scalar(target->type, *kind));
  }
  return context.expression<AssignExpression>(loc, target->type, Category::Writable, op, target, value);
}

Expression* check_conditional(Context& context, Expression* condition, Expression* then, Expression* otherwise,
                              SourceLoc loc) {
  if (is_object(then->type, ObjectFamily::Levels) || is_object(then->type, ObjectFamily::Heap))
    then = settle(context, then);
  if (condition->type->is_error() || then->type->is_error() || otherwise->type->is_error()) return context.invalid(loc);
  if (!is_scoped_enum(condition->type)) condition = as_number(context, condition);
  then = beside(context, then, otherwise->type);
  otherwise = beside(context, otherwise, then->type);
  if (!condition->type->is_numeric()) {
    return context.error(loc, "'{}' cannot be the condition of '?:'", describe(condition->type));
  }
  if (context.options.version >= 2021 && !condition->type->is(TypeKind::Scalar)) {
    return context.error(loc, "'?:' takes only a scalar condition from HLSL 2021; use 'select(c, a, b)'");
  }
  const Type* type = conditional_type(context, condition->type, then->type, otherwise->type);
  if (!type) {
    return context.error(loc, "'?:' cannot choose between '{}' and '{}' by a '{}'", describe(then->type),
                         describe(otherwise->type), describe(condition->type));
  }
  const Type* bools = condition->type->components() == 1 ? context.types.scalar(ScalarKind::Bool)
                                                         : context.types.with_scalar(type, ScalarKind::Bool);
  condition = apply_conversion(context, condition, bools);
  then = convert(context, then, type);
  otherwise = convert(context, otherwise, type);
  const auto* known = as<ConstantExpression>(condition);
  if (known && then->kind == ExpressionKind::Constant && otherwise->kind == ExpressionKind::Constant) {
    return known->value.integer ? then : otherwise;
  }
  return context.value<ConditionalExpression>(loc, type, condition, then, otherwise);
}

Expression* check_condition(Context& context, Expression* condition, std::string_view statement) {
  if (condition->type->is_numeric() && condition->type->components() != 1) {
    return context.error(condition->loc, "the condition of '{}' must be a scalar, not '{}'; use 'any' or 'all'",
                         statement, describe(condition->type));
  }
  return convert(context, condition, context.types.scalar(ScalarKind::Bool));
}

}  // namespace sheen::hlsl
