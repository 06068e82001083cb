#include "hlsl/check/flow.h"

#include <algorithm>

#include "hlsl/check/constants.h"

namespace sheen::hlsl {
namespace {

enum class Exit : uint8_t { End, Break, Continue };
using Exits = Flags<Exit>;

Exits exits_of(const Statement* statement);

Exits exits_of(Statements statements) {
  Exits exits = Exit::End;
  for (const Statement* statement : statements) {
    if (!exits.has(Exit::End)) break;
    exits.remove(Exit::End);
    exits.add(exits_of(statement));
  }
  return exits;
}

Exits exits_of(const IfStatement& choice) {
  const std::optional<int64_t> known = evaluate_integer(choice.condition);
  Exits exits;
  if (known != 0) exits.add(exits_of(choice.then));
  if (known != 1) exits.add(choice.otherwise ? exits_of(choice.otherwise) : Exit::End);
  return exits;
}

Exits exits_of(const LoopStatement& loop) {
  const Exits body = exits_of(loop.body);
  const bool can_fail = loop.condition && evaluate_integer(loop.condition) != 1;
  const bool reaches_test = loop.tests_first || body.has_any({Exit::End, Exit::Continue});
  return body.has(Exit::Break) || (can_fail && reaches_test) ? Exit::End : Exits{};
}

Exits exits_of(const SwitchStatement& choice) {
  // As in DXC, a switch over an enum or a constant is trusted to have its cases.
  const auto* converted = as<ConvertExpression>(choice.selector);
  const bool is_covered = (converted && converted->operand->type->is(TypeKind::Enum)) || evaluate(choice.selector) ||
                          std::ranges::any_of(choice.sections, &SwitchSection::is_default);
  Exits exits = is_covered && !choice.sections.empty() ? Exits{} : Exit::End;
  for (const SwitchSection& section : choice.sections) {
    const Exits inner = exits_of(section.statements);
    exits.add(inner & Exit::Continue);
    if (inner.has(Exit::Break) || (inner.has(Exit::End) && &section == &choice.sections.back())) exits.add(Exit::End);
  }
  return exits;
}

Exits exits_of(const Statement* statement) {
  switch (statement->kind) {
    case StatementKind::Block: return exits_of(cast<BlockStatement>(*statement).statements);
    case StatementKind::If: return exits_of(cast<IfStatement>(*statement));
    case StatementKind::Loop: return exits_of(cast<LoopStatement>(*statement));
    case StatementKind::Switch: return exits_of(cast<SwitchStatement>(*statement));
    case StatementKind::Break: return Exit::Break;
    case StatementKind::Continue: return Exit::Continue;
    case StatementKind::Return: return {};
    default: return Exit::End;
  }
}

}  // namespace

bool can_reach_end(const Statement* body) {
  const Statements statements = cast<BlockStatement>(*body).statements;
  const bool ends_with_return = !statements.empty() && statements.back()->kind == StatementKind::Return;
  return !ends_with_return && exits_of(body).has(Exit::End);
}

}  // namespace sheen::hlsl
