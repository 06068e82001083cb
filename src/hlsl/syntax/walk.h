// Visits the parts of a checked tree.
#pragma once

#include "hlsl/syntax/tree.h"

namespace sheen::hlsl {

template <class Visit>
void for_each_operand(const Expression& expression, Visit visit) {
  const auto each = [&](const auto*... operands) { ((operands ? visit(*operands) : void()), ...); };
  const auto all = [&](Expressions operands) {
    for (const Expression* operand : operands) visit(*operand);
  };
  switch (expression.kind) {
    case ExpressionKind::Member: return each(cast<MemberExpression>(expression).base);
    case ExpressionKind::Swizzle: return each(cast<SwizzleExpression>(expression).base);
    case ExpressionKind::Index:
      return each(cast<IndexExpression>(expression).base, cast<IndexExpression>(expression).index);
    case ExpressionKind::Contents: return each(cast<ContentsExpression>(expression).buffer);
    case ExpressionKind::ResourceIndex: {
      const auto& node = cast<ResourceIndexExpression>(expression);
      return each(node.resource, node.level, node.index);
    }
    case ExpressionKind::HeapIndex: return each(cast<HeapIndexExpression>(expression).index);
    case ExpressionKind::Unary: return each(cast<UnaryExpression>(expression).operand);
    case ExpressionKind::Step: return each(cast<StepExpression>(expression).target);
    case ExpressionKind::Binary:
      return each(cast<BinaryExpression>(expression).left, cast<BinaryExpression>(expression).right);
    case ExpressionKind::Assign:
      return each(cast<AssignExpression>(expression).target, cast<AssignExpression>(expression).value);
    case ExpressionKind::Conditional: {
      const auto& node = cast<ConditionalExpression>(expression);
      return each(node.condition, node.then, node.otherwise);
    }
    case ExpressionKind::Convert: return each(cast<ConvertExpression>(expression).operand);
    case ExpressionKind::Construct: return all(cast<ConstructExpression>(expression).arguments);
    case ExpressionKind::Call:
      each(cast<CallExpression>(expression).receiver);
      return all(cast<CallExpression>(expression).arguments);
    case ExpressionKind::IntrinsicCall:
      each(cast<IntrinsicCallExpression>(expression).receiver);
      return all(cast<IntrinsicCallExpression>(expression).arguments);
    default: return;
  }
}

template <class Predicate>
bool contains(const Expression& expression, Predicate holds) {
  bool is_found = holds(expression);
  for_each_operand(expression, [&](const Expression& operand) { is_found = is_found || contains(operand, holds); });
  return is_found;
}

inline bool may_write(const Expression& expression) {
  if (const auto* call = as<IntrinsicCallExpression>(&expression)) {
    for (const IntrinsicParameter& parameter : call->signature->parameters) {
      if (parameter.direction != Direction::In) return true;
    }
    return call->receiver != nullptr;
  }
  return expression.kind == ExpressionKind::Call || expression.kind == ExpressionKind::Assign ||
         expression.kind == ExpressionKind::Step;
}

// The direct parts of a statement, as pointers that are never null.
template <class VisitExpression, class VisitStatement>
void for_each_part(const Statement& statement, VisitExpression visit_expression, VisitStatement visit_statement) {
  const auto value = [&](const Expression* part) { part ? visit_expression(part) : void(); };
  const auto inner = [&](const Statement* part) { part ? visit_statement(part) : void(); };
  if (const auto* block = as<BlockStatement>(&statement)) {
    for (const Statement* part : block->statements) inner(part);
  } else if (const auto* evaluation = as<ExpressionStatement>(&statement)) {
    value(evaluation->expression);
  } else if (const auto* declaration = as<VariableStatement>(&statement)) {
    value(declaration->variable->initializer);
  } else if (const auto* choice = as<IfStatement>(&statement)) {
    value(choice->condition);
    inner(choice->then);
    inner(choice->otherwise);
  } else if (const auto* loop = as<LoopStatement>(&statement)) {
    inner(loop->setup);
    value(loop->condition);
    inner(loop->body);
    value(loop->step);
  } else if (const auto* cases = as<SwitchStatement>(&statement)) {
    value(cases->selector);
    for (const SwitchSection& section : cases->sections) {
      for (const Statement* part : section.statements) inner(part);
    }
  } else if (const auto* exit = as<ReturnStatement>(&statement)) {
    value(exit->value);
  }
}

// Each whole expression, at any depth of statements.
template <class Visit>
void for_each_expression(const Statement& statement, const Visit& visit) {
  for_each_part(
      statement, [&](const Expression* part) { visit(*part); },
      [&](const Statement* part) { for_each_expression(*part, visit); });
}

}  // namespace sheen::hlsl
