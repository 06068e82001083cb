#include "hlsl/lower/operators.h"

#include <iterator>
#include <utility>

#include "hlsl/lower/convert.h"

namespace sheen::hlsl::lowering {
namespace {

struct OperatorRow {
  Op for_floats;
  Op for_signed;
  Op for_unsigned;
  bool takes_bools = false;  // Otherwise they count as integers.
  bool swaps = false;
};

constexpr OperatorRow kOperators[] = {
    {Op::FAdd, Op::Add, Op::Add},              // +
    {Op::FSub, Op::Sub, Op::Sub},              // -
    {Op::FMul, Op::Mul, Op::Mul},              // *
    {Op::FDiv, Op::SDiv, Op::UDiv},            // /
    {Op::FRem, Op::SRem, Op::URem},            // %
    {Op::Nop, Op::Shl, Op::Shl},               // <<
    {Op::Nop, Op::SShr, Op::UShr},             // >>
    {Op::Nop, Op::And, Op::And, true},         // &
    {Op::Nop, Op::Or, Op::Or, true},           // |
    {Op::Nop, Op::Xor, Op::Xor, true},         // ^
    {Op::FLt, Op::SLt, Op::ULt},               // <
    {Op::FLt, Op::SLt, Op::ULt, false, true},  // >
    {Op::FLe, Op::SLe, Op::ULe},               // <=
    {Op::FLe, Op::SLe, Op::ULe, false, true},  // >=
    {Op::FEq, Op::Eq, Op::Eq, true},           // ==
    {Op::FNe, Op::Ne, Op::Ne, true},           // !=
    {Op::Nop, Op::And, Op::And, true},         // &&
    {Op::Nop, Op::Or, Op::Or, true},           // ||
};
static_assert(std::size(kOperators) == static_cast<size_t>(BinaryOperator::Comma));

ValueId apply_to(Function& function, BinaryOperator op, ScalarKind kind, ValueId left, ValueId right) {
  const OperatorRow& row = kOperators[static_cast<size_t>(op)];
  const bool compares = ir::info(row.for_unsigned).rule == ir::Rule::Compare;
  if (kind == ScalarKind::Bool && !row.takes_bools) {
    const ValueId a = convert_components(function, left, kind, ScalarKind::Int);
    const ValueId b = convert_components(function, right, kind, ScalarKind::Int);
    const ValueId result = apply_to(function, op, ScalarKind::Int, a, b);
    return compares ? result : convert_components(function, result, ScalarKind::Int, kind);
  }
  const ScalarKindInfo& scalar = info(kind);
  const Op for_integers = scalar.is_signed() ? row.for_signed : row.for_unsigned;
  if (row.swaps) std::swap(left, right);
  return componentwise(function, scalar.is_float() ? row.for_floats : for_integers,
                       compares ? ir::Scalar::Bool : scalar.declared, {left, right});
}

bool short_circuits(const Function& function) { return function.options.version >= 2021; }

// Evaluates only the arm that the condition picks.
template <class Then, class Otherwise>
ValueId choose(Function& function, TypeId type, ValueId condition, Then then, Otherwise otherwise) {
  ir::Builder& builder = function.builder;
  const ValueId label = builder.begin_if(condition);
  const auto leave_with = [&](ValueId result) { builder.break_to(label, {&result, type == ir::kVoid ? 0U : 1U}); };
  if (builder.is_reachable()) leave_with(then());
  builder.begin_else();
  if (builder.is_reachable()) leave_with(otherwise());
  const ValueList results = builder.end();
  if (type == ir::kVoid) return {};
  return results.empty() ? function.module.undefined(type) : results[0];
}

// A bit-field holds less than was stored.
Assigned store_and_give(Function& function, const Place& target, ValueId value) {
  value = as_declared(function, value, target.modifiers);
  store(function, target, value);
  return {target, target.kind == Place::Kind::BitField ? load(function, target) : value};
}

}  // namespace

ValueId apply(Function& function, BinaryOperator op, const Type* type, ValueId left, ValueId right) {
  return apply_to(function, op, type->scalar, left, right);
}

ValueId unary(Function& function, const UnaryExpression& expression) {
  const ValueId operand = value(function, *expression.operand);
  const ScalarKindInfo& scalar = info(expression.type->scalar);
  if (expression.op == UnaryOperator::Plus) return operand;
  if (expression.op != UnaryOperator::Negate) return componentwise(function, Op::Not, scalar.declared, {operand});
  if (scalar.is_float()) return componentwise(function, Op::FNeg, scalar.declared, {operand});
  const ValueId zero = function.module.zero(function.builder.type_of(operand));
  return apply(function, BinaryOperator::Subtract, expression.type, zero, operand);
}

ValueId binary(Function& function, const BinaryExpression& expression) {
  const ValueId left = value(function, *expression.left);
  const auto right = [&] { return value(function, *expression.right); };
  if (expression.op == BinaryOperator::Comma) return right();
  if (expression.op >= BinaryOperator::And && short_circuits(function) && function.builder.type_of(left) == ir::kBool) {
    const auto settled = [&] { return function.module.boolean(expression.op == BinaryOperator::Or); };
    return expression.op == BinaryOperator::And ? choose(function, ir::kBool, left, right, settled)
                                                : choose(function, ir::kBool, left, settled, right);
  }
  return apply(function, expression.op, expression.left->type, left, right());
}

ValueId conditional(Function& function, const ConditionalExpression& expression) {
  const TypeId type = function.types.value(expression.type);
  const ValueId condition = value(function, *expression.condition);
  const auto then = [&] { return value(function, *expression.then); };
  const auto otherwise = [&] { return value(function, *expression.otherwise); };
  // Even before HLSL 2021, DXC evaluates both arms only if they are numbers.
  const bool is_scalar = function.builder.type_of(condition) == ir::kBool;
  if (is_scalar && (short_circuits(function) || expression.type->kind > TypeKind::Enum)) {
    return choose(function, type, condition, then, otherwise);
  }
  const ValueId a = then();
  const ValueId b = otherwise();
  return by_rows(function, {a, b, condition},
                 [&](Values row) { return function.builder.select(row[2], row[0], row[1]); });
}

Assigned assign(Function& function, const AssignExpression& expression) {
  // As in DXC, the right side goes first unless it is an aggregate.
  if (expression.type->is(TypeKind::Array) || expression.type->is(TypeKind::Struct)) {
    const Place target = place(function, *expression.target);
    return store_and_give(function, target, value(function, *expression.value));
  }
  const ValueId right = value(function, *expression.value);
  const Place target = place(function, *expression.target);
  if (expression.op == BinaryOperator::None) return store_and_give(function, target, right);

  const Type* working = expression.value->type;
  const ValueId left = convert(function, load(function, target), target.type, working);
  const ValueId result = apply(function, expression.op, working, left, right);
  return store_and_give(function, target, convert(function, result, working, target.type));
}

Assigned step(Function& function, const StepExpression& expression) {
  const Place target = place(function, *expression.target);
  const ValueId old = load(function, target);
  const ValueId one = function.module.integer(function.builder.type_of(old), 1);
  const BinaryOperator op = expression.is_increment ? BinaryOperator::Add : BinaryOperator::Subtract;
  const Assigned stepped = store_and_give(function, target, apply(function, op, target.type, old, one));
  return {target, expression.is_postfix ? old : stepped.value};
}

}  // namespace sheen::hlsl::lowering
