#include "hlsl/check/constants.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/half.h"
#include "hlsl/builtins/intrinsics.h"

namespace sheen::hlsl {
namespace {

Number integer(int64_t value, ScalarKind kind) {
  if (kind == ScalarKind::Bool) return {.integer = value != 0 ? 1 : 0};
  const uint32_t unused = 64 - info(kind).bits();
  const uint64_t high = static_cast<uint64_t>(value) << unused;
  return {.integer =
              info(kind).is_signed() ? static_cast<int64_t>(high) >> unused : static_cast<int64_t>(high >> unused)};
}

Number real(double value, ScalarKind kind) {
  if (info(kind).declared == ir::Scalar::F16) return {.real = half_to_double(half_from_double(value))};
  return {.real = info(kind).bits() == 32 ? static_cast<float>(value) : value};
}

// Out-of-range values saturate and a NaN gives zero, as on a GPU.
Number truncate(double value, ScalarKind to) {
  const int bits = static_cast<int>(info(to).bits()) - (info(to).is_signed() ? 1 : 0);
  const double limit = std::ldexp(1.0, bits);
  if (value >= limit) return {.integer = static_cast<int64_t>(UINT64_MAX >> (64 - bits))};
  if (value > 0) return {.integer = static_cast<int64_t>(static_cast<uint64_t>(value))};
  return {.integer = value < 0 && info(to).is_signed() ? static_cast<int64_t>(std::max(value, -limit)) : 0};
}

template <class T>
std::optional<Number> compare(BinaryOperator op, T left, T right) {
  const auto truth = [](bool value) { return Number{.integer = value ? 1 : 0}; };
  switch (op) {
    case BinaryOperator::Less: return truth(left < right);
    case BinaryOperator::Greater: return truth(left > right);
    case BinaryOperator::LessEqual: return truth(left <= right);
    case BinaryOperator::GreaterEqual: return truth(left >= right);
    case BinaryOperator::Equal: return truth(left == right);
    case BinaryOperator::NotEqual: return truth(left != right);
    default: return std::nullopt;
  }
}

std::optional<Number> fold_reals(BinaryOperator op, ScalarKind kind, double left, double right) {
  switch (op) {
    case BinaryOperator::Add: return real(left + right, kind);
    case BinaryOperator::Subtract: return real(left - right, kind);
    case BinaryOperator::Multiply: return real(left * right, kind);
    case BinaryOperator::Divide: return real(left / right, kind);
    case BinaryOperator::Remainder: return real(std::fmod(left, right), kind);
    default: return compare(op, left, right);
  }
}

std::optional<Number> fold_integers(BinaryOperator op, ScalarKind kind, int64_t left, int64_t right) {
  const auto a = static_cast<uint64_t>(left);
  const auto b = static_cast<uint64_t>(right);
  const auto wrap = [kind](uint64_t bits) { return integer(static_cast<int64_t>(bits), kind); };
  const bool is_signed = info(kind).is_signed();
  const uint64_t shift = b & (info(kind).bits() - 1);
  switch (op) {
    case BinaryOperator::Add: return wrap(a + b);
    case BinaryOperator::Subtract: return wrap(a - b);
    case BinaryOperator::Multiply: return wrap(a * b);
    case BinaryOperator::Divide:
      if (b == 0) return std::nullopt;
      if (!is_signed) return wrap(a / b);
      return right == -1 ? wrap(0 - a) : integer(left / right, kind);
    case BinaryOperator::Remainder:
      if (b == 0) return std::nullopt;
      if (!is_signed) return wrap(a % b);
      return integer(right == -1 ? 0 : left % right, kind);
    case BinaryOperator::ShiftLeft: return wrap(a << shift);
    case BinaryOperator::ShiftRight: return is_signed ? integer(left >> shift, kind) : wrap(a >> shift);
    case BinaryOperator::And:
    case BinaryOperator::BitAnd: return wrap(a & b);
    case BinaryOperator::Or:
    case BinaryOperator::BitOr: return wrap(a | b);
    case BinaryOperator::BitXor: return wrap(a ^ b);
    default: return is_signed ? compare(op, left, right) : compare(op, a, b);
  }
}

bool is_scalar_or_vector(const Type* type) { return type->kind <= TypeKind::Enum && !type->is(TypeKind::Matrix); }

// Whether it only reads a variable. Before HLSL 2021 anything more might have an effect, since nothing short-circuits.
bool is_name(const Expression* expression) {
  const auto* converted = as<ConvertExpression>(expression);
  return converted ? is_name(converted->operand) : expression->kind == ExpressionKind::Variable;
}

// Evaluates one component at a time.
class Evaluator {
 public:
  std::optional<Number> component(const Expression* expression, uint32_t index) {
    if (!is_scalar_or_vector(expression->type) || ++steps_ > kMostSteps) return std::nullopt;
    reads_vectors |= expression->type->is(TypeKind::Vector);
    const ScalarKind kind = expression->type->scalar;
    switch (expression->kind) {
      case ExpressionKind::Constant: return cast<ConstantExpression>(*expression).value;
      case ExpressionKind::Variable: return variable(*cast<VariableExpression>(*expression).variable, index);
      case ExpressionKind::Swizzle: {
        const auto& swizzle = cast<SwizzleExpression>(*expression);
        return component(swizzle.base, swizzle.components[index]);
      }
      case ExpressionKind::Unary: {
        const auto& unary = cast<UnaryExpression>(*expression);
        const std::optional<Number> operand = component(unary.operand, index);
        return operand ? fold(unary.op, kind, *operand) : operand;
      }
      case ExpressionKind::Binary: return binary(cast<BinaryExpression>(*expression), index);
      case ExpressionKind::Conditional: {
        const auto& choice = cast<ConditionalExpression>(*expression);
        const std::optional<Number> condition = converted(choice.condition, index, ScalarKind::Bool);
        return condition ? component(condition->integer ? choice.then : choice.otherwise, index) : condition;
      }
      case ExpressionKind::Convert: return converted(cast<ConvertExpression>(*expression).operand, index, kind);
      case ExpressionKind::Construct:
        for (const Expression* argument : cast<ConstructExpression>(*expression).arguments) {
          if (!is_scalar_or_vector(argument->type)) break;
          if (index < argument->type->count) return converted(argument, index, kind);
          index -= argument->type->count;
        }
        return std::nullopt;
      case ExpressionKind::IntrinsicCall: return intrinsic(cast<IntrinsicCallExpression>(*expression), index);
      default: return std::nullopt;
    }
  }

  bool reads_vectors = false;

 private:
  // Bounds both the recursion and the cost of constants that are built from one another.
  static constexpr uint32_t kMostSteps = 4096;

  std::optional<Number> converted(const Expression* operand, uint32_t index, ScalarKind to) {
    const std::optional<Number> value = component(operand, operand->type->count == 1 ? 0 : index);
    return value ? convert_number(*value, operand->type->scalar, to) : value;
  }

  std::optional<Number> variable(const VariableDeclaration& variable, uint32_t index) {
    const bool is_fixed = variable.storage == Storage::Local || variable.storage == Storage::Static;
    if (!is_fixed || !variable.modifiers.has(Modifier::Const) || !variable.initializer) return std::nullopt;
    return component(variable.initializer, index);
  }

  std::optional<Number> binary(const BinaryExpression& binary, uint32_t index) {
    const std::optional<Number> left =
        converted(binary.left, binary.op == BinaryOperator::Comma ? 0 : index, binary.left->type->scalar);
    if (!left) return left;
    if (binary.op == BinaryOperator::Comma) return component(binary.right, index);
    const bool is_settled = binary.op == (left->integer != 0 ? BinaryOperator::Or : BinaryOperator::And);
    if (is_settled && binary.right->type->is(TypeKind::Scalar) && is_name(binary.right)) return left;
    const std::optional<Number> right = component(binary.right, index);
    return right ? fold(binary.op, binary.left->type->scalar, *left, *right) : right;
  }

  // These are the ones that DXC takes for constants.
  std::optional<Number> intrinsic(const IntrinsicCallExpression& call, uint32_t index) {
    const std::string_view name = call.signature->intrinsic->name;
    const bool is_choice = name == "min" || name == "max";
    if (!is_choice && (name != "asuint" || call.arguments.size() != 1)) return std::nullopt;
    const ScalarKind kind = call.arguments[0]->type->scalar;
    const std::optional<Number> first = component(call.arguments[0], index);
    if (!first) return first;
    if (!is_choice)
      return integer(info(kind).is_float() ? std::bit_cast<int32_t>(static_cast<float>(first->real)) : first->integer,
                     ScalarKind::Uint);
    const std::optional<Number> second = component(call.arguments[1], index);
    if (!second || (info(kind).is_float() && std::isnan(first->real))) return second;
    return fold(name == "min" ? BinaryOperator::Less : BinaryOperator::Greater, kind, *second, *first)->integer ? second
                                                                                                                : first;
  }

  uint32_t steps_ = 0;
};

}  // namespace

Number convert_number(Number value, ScalarKind from, ScalarKind to) {
  if (info(from).is_float()) {
    if (to == ScalarKind::Bool) return {.integer = value.real != 0 ? 1 : 0};
    return info(to).is_float() ? real(value.real, to) : truncate(value.real, to);
  }
  if (!info(to).is_float()) return integer(value.integer, to);
  const bool is_unsigned = from == ScalarKind::Uint64;
  return real(
      is_unsigned ? static_cast<double>(static_cast<uint64_t>(value.integer)) : static_cast<double>(value.integer), to);
}

Number fold(UnaryOperator op, ScalarKind kind, Number operand) {
  switch (op) {
    case UnaryOperator::Plus: break;
    case UnaryOperator::Negate:
      if (info(kind).is_float()) return {.real = -operand.real};
      return integer(static_cast<int64_t>(0 - static_cast<uint64_t>(operand.integer)), kind);
    case UnaryOperator::Complement: return integer(~operand.integer, kind);
    case UnaryOperator::Not: return {.integer = operand.integer ^ 1};
  }
  return operand;
}

std::optional<Number> fold(BinaryOperator op, ScalarKind kind, Number left, Number right) {
  return info(kind).is_float() ? fold_reals(op, kind, left.real, right.real)
                               : fold_integers(op, kind, left.integer, right.integer);
}

std::optional<Number> evaluate(const Expression* expression) {
  return expression->type->components() == 1 ? Evaluator{}.component(expression, 0) : std::nullopt;
}

bool is_constant(const Expression* expression) {
  Evaluator evaluator;
  for (uint32_t i = 0; i < expression->type->count; ++i) {
    if (!evaluator.component(expression, i)) return false;
  }
  return true;
}

bool reads_vectors(const Expression* expression) {
  Evaluator evaluator;
  return evaluator.component(expression, 0) && evaluator.reads_vectors;
}

std::optional<int64_t> evaluate_integer(const Expression* expression) {
  if (info(expression->type->scalar).is_float()) return std::nullopt;
  const std::optional<Number> value = evaluate(expression);
  return value ? std::optional{value->integer} : std::nullopt;
}

std::optional<int64_t> require_integer(Context& context, const Expression* expression, std::string_view what) {
  const std::optional<int64_t> value = evaluate_integer(expression);
  if (!value && !expression->type->is_error()) context.error(expression->loc, "{} must be a constant integer", what);
  return value;
}

}  // namespace sheen::hlsl
