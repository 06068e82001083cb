#include <algorithm>

#include "hlsl/builtins/objects.h"
#include "hlsl/lower/calls.h"
#include "hlsl/lower/convert.h"
#include "hlsl/lower/globals.h"
#include "hlsl/lower/operators.h"
#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {
namespace {

ValueId constant(Function& function, const ConstantExpression& expression) {
  const ScalarKindInfo& kind = info(expression.type->scalar);
  const TypeId type = ir::scalar_type(kind.declared);
  if (kind.is_float()) return function.module.real(type, expression.value.real);
  return function.module.constant(type, static_cast<uint64_t>(expression.value.integer));
}

ValueId string_index(ir::Module& module, std::string_view text) {
  const auto index = static_cast<uint32_t>(std::ranges::find(module.strings, text) - module.strings.begin());
  if (index == module.strings.size()) module.strings.push_back(module.arena.copy_text(text));
  return module.u32(index);
}

ValueId construct(Function& function, const ConstructExpression& expression) {
  const Type* type = expression.type;
  if (expression.arguments.empty()) return default_value(function, type, Filling::Zero);
  const auto is_element = [&](const Expression* argument) { return argument->type == type->element; };
  if (type->is(TypeKind::Array) && std::ranges::all_of(expression.arguments, is_element)) {
    ValueList elements;
    for (const Expression* argument : expression.arguments) elements.push_back(value(function, *argument));
    return function.builder.construct(function.types.value(type), elements);
  }

  Leaves leaves;
  for (const Expression* argument : expression.arguments) {
    ValueId part = value(function, *argument);
    Type shape = *argument->type;
    // One conversion of a vector is cheaper than one of each component.
    if (type->is_numeric() && shape.is_numeric()) {
      part = convert_components(function, part, shape.scalar, type->scalar);
      shape.scalar = type->scalar;
    }
    flatten(function, part, &shape, leaves);
  }
  return rebuild(function, type, leaves);
}

}  // namespace

Function::Function(Shader& whole)
    : shader(whole),
      options(whole.options),
      diagnostics(whole.diagnostics),
      module(whole.module),
      types(whole.types),
      arena(whole.arena),
      builder(whole.module) {
  builder.is_precise = options.is_ieee_strict;
}

ValueId value(Function& function, const Expression& expression) {
  const Located located(function, expression.loc);
  switch (expression.kind) {
    case ExpressionKind::Error: break;
    case ExpressionKind::Constant: return constant(function, cast<ConstantExpression>(expression));
    case ExpressionKind::String: return string_index(function.module, cast<StringExpression>(expression).text);
    case ExpressionKind::Variable:
    case ExpressionKind::This:
    case ExpressionKind::Member:
    case ExpressionKind::Swizzle:
    case ExpressionKind::Index:
    case ExpressionKind::Contents:
    case ExpressionKind::ResourceIndex: return load(function, place(function, expression));
    case ExpressionKind::HeapIndex:
      return heap_element(function, value(function, *cast<HeapIndexExpression>(expression).index), expression.type);
    case ExpressionKind::Unary: return unary(function, cast<UnaryExpression>(expression));
    case ExpressionKind::Step: return step(function, cast<StepExpression>(expression)).value;
    case ExpressionKind::Binary: return binary(function, cast<BinaryExpression>(expression));
    case ExpressionKind::Assign: return assign(function, cast<AssignExpression>(expression)).value;
    case ExpressionKind::Conditional: return conditional(function, cast<ConditionalExpression>(expression));
    case ExpressionKind::Convert: {
      const Expression& operand = *cast<ConvertExpression>(expression).operand;
      return convert(function, value(function, operand), operand.type, expression.type);
    }
    case ExpressionKind::Construct: return construct(function, cast<ConstructExpression>(expression));
    case ExpressionKind::Call: return call(function, cast<CallExpression>(expression));
    case ExpressionKind::IntrinsicCall: return lower_intrinsic(function, cast<IntrinsicCallExpression>(expression));
  }
  function.diagnostics.fatal(expression.loc, "this expression has no value");
}

}  // namespace sheen::hlsl::lowering
