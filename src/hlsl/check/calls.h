// Calls, and the choice among overloads.
#pragma once

#include <optional>

#include "hlsl/check/context.h"

namespace sheen::hlsl {

struct Callee {
  Identifier* name;
  SourceLoc loc;
  const Scope* qualifier = nullptr;
  const Binding* overloads = nullptr;  // What lookup found, if anything.
  Expression* receiver = nullptr;      // What stood before the dot.
  std::optional<TemplateArguments> template_arguments;
  bool is_operator = false;  // Written as one, not called by name.
};

// The arguments are in the arena.
Expression* check_call(Context& context, const Callee& callee, Expressions arguments);

// Reports a function named `operator...` that could never be called as one.
void check_operator(Context& context, const FunctionDeclaration& function);
bool has_operator(Context& context, const Type* type, std::string_view spelling);
// The method `operator<spelling>` of `first`.
Expression* call_operator(Context& context, std::string_view spelling, Expression* first,
                          std::span<Expression* const> others, SourceLoc loc);

}  // namespace sheen::hlsl
