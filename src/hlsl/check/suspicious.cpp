#include "hlsl/check/suspicious.h"

#include <algorithm>
#include <cmath>

#include "hlsl/builtins/intrinsics.h"
#include "hlsl/builtins/names.h"
#include "hlsl/check/constants.h"

namespace sheen::hlsl {
namespace {

bool compares(BinaryOperator op) { return op >= BinaryOperator::Less && op <= BinaryOperator::NotEqual; }

bool only_computes(const IntrinsicCallExpression& call) {
  const Action& action = call.signature->intrinsic->action;
  const auto is_output = [](const IntrinsicParameter& parameter) { return parameter.direction != Direction::In; };
  if (std::ranges::any_of(call.signature->parameters, is_output)) return false;
  switch (action.lowering) {
    case Lowering::Gather:
    case Lowering::LevelOfDetail:
    case Lowering::RawLoad:
    case Lowering::RayProperty:
    case Lowering::RayValue:
    case Lowering::Sample:
    case Lowering::SampleLevelZero:
    case Lowering::StructuredLoad:
    case Lowering::TexelLoad: return true;
    default: break;
  }
  const std::string_view name = call.signature->intrinsic->name;
  if (call.receiver || name.starts_with("Wave") || name.starts_with("Quad")) return false;
  return action.lowering <= Lowering::Transpose && ir::info(action.float_op).effect == ir::Effect::Pure;
}

// The part whose value is computed for nothing; none if the expression is there for its effect.
const Expression* idle_part(const Expression* expression) {
  if (expression->type->kind >= TypeKind::Object) return nullptr;
  switch (expression->kind) {
    case ExpressionKind::Binary: {
      const auto& binary = cast<BinaryExpression>(*expression);
      if (binary.op == BinaryOperator::Comma)
        return evaluate_integer(binary.right) == 0 ? nullptr : idle_part(binary.right);
      const bool chooses = binary.op == BinaryOperator::And || binary.op == BinaryOperator::Or;
      const auto is_idle = [](const Expression* operand) {
        const auto* converted = as<ConvertExpression>(operand);
        return idle_part(converted ? converted->operand : operand) != nullptr;
      };
      return !chooses || (is_idle(binary.left) && is_idle(binary.right)) ? expression : nullptr;
    }
    case ExpressionKind::Conditional: {
      const auto& choice = cast<ConditionalExpression>(*expression);
      const bool converts =
          choice.then->kind == ExpressionKind::Convert || choice.otherwise->kind == ExpressionKind::Convert;
      return !converts && idle_part(choice.otherwise) ? idle_part(choice.then) : nullptr;
    }
    case ExpressionKind::IntrinsicCall:
      return only_computes(cast<IntrinsicCallExpression>(*expression)) ? expression : nullptr;
    case ExpressionKind::Constant:
    case ExpressionKind::Construct:
    case ExpressionKind::Convert:
    case ExpressionKind::Index:
    case ExpressionKind::Member:
    case ExpressionKind::Swizzle:
    case ExpressionKind::Unary:
    case ExpressionKind::Variable: return expression;
    default: return nullptr;
  }
}

}  // namespace

void warn_if_unused(Context& context, const Expression* expression) {
  const Expression* idle = idle_part(expression);
  if (!idle) return;
  if (const auto* binary = as<BinaryExpression>(idle); binary && compares(binary->op)) {
    context.warning(Warning::UnusedComparison, idle->loc, "the result of this comparison is not used{}",
                    binary->op == BinaryOperator::Equal ? "; did you mean '='?" : "");
  } else if (const auto* call = as<IntrinsicCallExpression>(idle)) {
    context.warning(Warning::UnusedValue, idle->loc, "'{}' only gives a value, and this one is not used",
                    call->signature->intrinsic->name);
  } else {
    context.warning(Warning::UnusedValue, idle->loc, "this value is not used");
  }
}

void warn_if_assigns(Context& context, const Expression* condition) {
  const auto* assignment = as<AssignExpression>(condition);
  if (!assignment || (assignment->op != BinaryOperator::None && assignment->op != BinaryOperator::BitOr)) return;
  context.warning(Warning::Parentheses, condition->loc,
                  "this condition assigns; write '{}' to compare, or put it in brackets",
                  assignment->op == BinaryOperator::None ? "==" : "!=");
}

void warn_if_comma(Context& context, const Expression* initializer) {
  const auto* binary = as<BinaryExpression>(initializer);
  if (!binary || binary->op != BinaryOperator::Comma || binary->left->loc == binary->loc) return;
  context.warning(Warning::CommaInInit, binary->loc,
                  "a comma keeps only its last value; a vector needs its type, as in 'float2(a, b)'");
}

void warn_if_constant_changes(Context& context, const Expression* operand, const Type* to) {
  const Type* from = operand->type;
  if (!from->is(TypeKind::Scalar) || !to->is(TypeKind::Scalar) || info(to->scalar).is_float()) return;
  if (info(from->scalar).is_float()) {
    const auto* written = as<ConstantExpression>(operand);
    if (!written || !written->is_as_written) return;
    const double real = written->value.real;
    if (to->scalar == ScalarKind::Bool ? real == 0 || real == 1 : real == std::trunc(real)) return;
    const int64_t result = convert_number(written->value, from->scalar, to->scalar).integer;
    context.warning(Warning::LiteralConversion, operand->loc, "converting {} to '{}' changes it to {}", real,
                    describe(to), result);
    return;
  }
  const uint32_t bits = info(to->scalar).bits();
  if (!info(to->scalar).is_integer() || bits >= info(from->scalar).bits()) return;
  const auto* constant = as<ConstantExpression>(operand);
  const std::optional<int64_t> value = constant ? constant->value.integer : evaluate_integer(operand);
  // A change of sign alone is taken to be meant.
  if (!value || (*value >= -(int64_t{1} << (bits - 1)) && *value < int64_t{1} << bits)) return;
  if (*value < 0 && !info(from->scalar).is_signed()) return;
  context.warning(Warning::ConstantConversion, operand->loc, "converting {} to '{}' changes it to {}", *value,
                  describe(to), convert_number({*value}, ScalarKind::Int64, to->scalar).integer);
}

void warn_if_bits_are_lost(Context& context, const VariableDeclaration& field, const Expression* value) {
  constexpr uint32_t kWidest = 62;
  if (field.bit_width == 0 || field.bit_width > kWidest || field.type->scalar == ScalarKind::Bool) return;
  const std::optional<int64_t> known = evaluate_integer(value);
  if (!known || *known < int64_t{1} << field.bit_width) return;
  context.warning(Warning::BitFieldConversion, value->loc, "{} does not fit in the {} bits of '{}'", *known,
                  uint32_t{field.bit_width}, field.text());
}

void warn_of_missed_cases(Context& context, const SwitchStatement& choice) {
  const auto* converted = as<ConvertExpression>(choice.selector);
  const Type* type = converted ? converted->operand->type : choice.selector->type;
  if (converted && type->is(TypeKind::Scalar) && type->scalar == ScalarKind::Bool)
    context.warning(Warning::SwitchBool, choice.loc, "this 'switch' is on a 'bool'");
  if (!type->is(TypeKind::Enum) || std::ranges::any_of(choice.sections, &SwitchSection::is_default)) return;
  for (const ConstantDeclaration* enumerator : cast<EnumDeclaration>(*type->declaration).enumerators) {
    const auto handles = [&](const SwitchSection& section) {
      return std::ranges::find(section.values, enumerator->value) != section.values.end();
    };
    if (std::ranges::any_of(choice.sections, handles)) continue;
    return context.warning(Warning::Switch, choice.loc, "this 'switch' has no case for '{}', and no 'default'",
                           enumerator->text());
  }
}

void warn_of_promotion(Context& context, std::string_view name, const Type* type, SourceLoc loc) {
  const std::optional<NumericName> numeric = find_numeric_name(name);
  if (!numeric || !type->is_numeric()) return;
  const ScalarKindInfo& scalar = info(type->scalar);
  const auto of_family = [&](std::string_view real, std::string_view integer, std::string_view natural) {
    return scalar.is_float() ? real : scalar.is_signed() ? integer : natural;
  };
  const std::string_view actual = scalar.is_minimum() ? of_family("min16float", "min16int", "min16uint")
                                                      : of_family("float16_t", "int16_t", "uint16_t");
  if (numeric->scalar->name != actual)
    context.warning(Warning::Conversion, loc, "'{}' is compiled as '{}'", numeric->scalar->name, actual);
}

void warn_of_precedence(Context& context, const OperatorNest& nest, const Expression* left, const Expression* right) {
  using enum BinaryOperator;
  const auto has = [&](BinaryOperator op) { return nest.left == op || nest.right == op; };
  const auto warn = [&](Warning kind, std::string_view first, std::string_view second) {
    context.warning(kind, nest.loc, "{} is done before {}; brackets would show what is meant", first, second);
  };
  if (!left->type->is_numeric() || !right->type->is_numeric()) return;
  if (nest.op == ShiftLeft || nest.op == ShiftRight) {
    if (has(Add) || has(Subtract)) warn(Warning::ShiftParentheses, has(Add) ? "'+'" : "'-'", "this shift");
  } else if (nest.op >= BitAnd && nest.op <= BitXor) {
    // `a == b & c == d` is a logical operation that does not short-circuit.
    const auto is_bitwise = [](BinaryOperator op) { return op >= BitAnd && op <= BitXor; };
    if (compares(nest.left) != compares(nest.right) && !is_bitwise(nest.left) && !is_bitwise(nest.right))
      warn(Warning::Parentheses, "the comparison", "this bitwise operation");
    if (nest.op == BitOr && has(BitAnd) && !nest.is_from_macro) warn(Warning::BitwiseParentheses, "'&'", "'|'");
  } else if (nest.op == Or && has(And) && !nest.is_from_macro) {
    // With a constant among the three, the grouping may not matter.
    const auto has_constant = [](const Expression* operand) {
      const auto* binary = as<BinaryExpression>(operand);
      return is_constant(operand) ||
             (binary && binary->op == And && (is_constant(binary->left) || is_constant(binary->right)));
    };
    if (!has_constant(left) && !has_constant(right)) warn(Warning::LogicalParentheses, "'&&'", "'||'");
  }
}

}  // namespace sheen::hlsl
