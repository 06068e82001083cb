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
};

// The arguments are in the arena.
Expression* check_call(Context& context, const Callee& callee, Expressions arguments);

// A method `operator<spelling>` of `first`, or else a function that takes `first` too.
Expression* call_operator(Context& context, std::string_view spelling, Expression* first,
                          std::span<Expression* const> others, SourceLoc loc);

}  // namespace sheen::hlsl
