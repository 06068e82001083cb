#include "hlsl/check/calls.h"

#include <algorithm>
#include <cctype>

#include "base/small_vector.h"
#include "hlsl/check/access.h"
#include "hlsl/check/builtins.h"
#include "hlsl/check/conversions.h"
#include "hlsl/check/declare.h"
#include "hlsl/check/suspicious.h"
#include "hlsl/check/templates.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/check/vulkan.h"
#include "hlsl/syntax/walk.h"

namespace sheen::hlsl {
namespace {

// Each call shares the default's tree, but every later walk goes through it anew.
void count_default(Context& context, const Expression& part, SourceLoc call) {
  context.count_repeated(1, call);
  for_each_operand(part, [&](const Expression& operand) { count_default(context, operand, call); });
}

using Candidates = SmallVector<Declaration*>;

Identifier* operator_name(Context& context, std::string_view spelling) {
  return context.identifiers.intern(std::string("operator").append(spelling));
}

// Whether `using` brought the method from a base into a struct that has its own with those parameters.
bool is_overridden(const FunctionDeclaration& method, const Binding* overloads) {
  const Scope* members = overloads->scope;
  for (; overloads && method.scope != members; overloads = overloads->overload) {
    const auto* own = as<FunctionDeclaration>(overloads->declaration);
    if (own && own->scope == members && have_same_parameters(*own, method)) return true;
  }
  return false;
}

void add_overloads(const Binding* overloads, uint32_t horizon, Candidates& candidates) {
  for (const Binding* binding = overloads; binding; binding = binding->overload) {
    Declaration* declaration = binding->declaration;
    const auto* function = as<FunctionDeclaration>(declaration);
    const bool is_member = binding->scope->kind == ScopeKind::Struct;
    if (function && (is_member ? is_overridden(*function, overloads) : function->index >= horizon)) continue;
    if (is_function(*declaration) && std::ranges::find(candidates, declaration) == candidates.end()) {
      candidates.push_back(declaration);
    }
  }
}

// A template sees the functions that were declared before it, and later ones only through its arguments' types.
Candidates find_candidates(Context& context, const Callee& callee, Expressions arguments) {
  Candidates candidates;
  add_overloads(callee.overloads, context.at.horizon, candidates);
  const bool found_method = callee.overloads && callee.overloads->scope->kind == ScopeKind::Struct;
  if (callee.qualifier || callee.receiver || found_method) return candidates;
  if (callee.overloads) {
    for (const Scope* scope = context.at.scope; scope; scope = scope->parent) {
      if (scope->kind == ScopeKind::Struct) continue;
      for (const UsedNamespace* used = scope->used; used; used = used->next) {
        add_overloads(context.names.find_member(used->scope, callee.name), context.at.horizon, candidates);
      }
    }
  }
  for (const Expression* argument : arguments) {
    const Declaration* declaration = argument->type->innermost()->declaration;
    if (!declaration) continue;
    const Scope* home = declaration->scope;
    while (home->kind != ScopeKind::Namespace && !home->is_global()) home = home->parent;
    add_overloads(context.names.find_own(home, callee.name), UINT32_MAX, candidates);
  }
  return candidates;
}

// What calling the function would cost. If it cannot be called, nothing, and the reason where one is wanted.
std::optional<uint64_t> call_cost(Context& context, const FunctionDeclaration& function, Expressions arguments,
                                  std::string* reason = nullptr) {
  const auto parameters = function.parameters;
  if (arguments.size() > parameters.size() ||
      (arguments.size() < parameters.size() && !parameters[arguments.size()]->initializer)) {
    if (reason)
      *reason = format("it takes {} argument{}, not {}", parameters.size(), parameters.size() == 1 ? "" : "s",
                       arguments.size());
    return std::nullopt;
  }
  uint64_t total = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Direction direction = direction_of(*parameters[i]);
    const std::optional<uint64_t> cost = argument_cost(context, arguments[i]->type, parameters[i]->type, direction);
    if (!cost) {
      if (reason) {
        *reason = format("argument {} is '{}', where it takes '{}'", i + 1, describe(arguments[i]->type),
                         describe(parameters[i]->type));
      }
      return std::nullopt;
    }
    if (direction != Direction::In && arguments[i]->category != Category::Writable) {
      if (reason) *reason = format("argument {} is an output, but cannot be assigned to", i + 1);
      return std::nullopt;
    }
    if (parameters[i]->modifiers.has(Modifier::GroupShared) &&
        (arguments[i]->type->plain != parameters[i]->type->plain || arguments[i]->category == Category::Value)) {
      if (reason) *reason = format("argument {} is groupshared, so it cannot be converted", i + 1);
      return std::nullopt;
    }
    total += *cost;
  }
  return total;
}

FunctionDeclaration* function_of(Context& context, Declaration* candidate, const Callee& callee,
                                 Expressions arguments) {
  auto* generic = as<TemplateDeclaration>(candidate);
  if (!generic) return callee.template_arguments ? nullptr : as<FunctionDeclaration>(candidate);
  SmallVector<const Type*> types;
  for (const Expression* argument : arguments) types.push_back(argument->type);
  return deduce_function(context, *generic, callee.template_arguments.value_or(TemplateArguments{}), types, callee.loc);
}

struct Choice {
  FunctionDeclaration* function = nullptr;
  FunctionDeclaration* rival = nullptr;  // As good, which makes the call ambiguous.
};

// A plain function is narrower than any template.
bool is_narrower(Context& context, const Declaration* one, const Declaration* other) {
  const auto* a = as<TemplateDeclaration>(one);
  const auto* b = as<TemplateDeclaration>(other);
  return b && (!a || (covers(context, *b, *a) && !covers(context, *a, *b)));
}

Choice choose(Context& context, const Candidates& candidates, const Callee& callee, Expressions arguments) {
  Choice choice;
  uint64_t best = UINT64_MAX;
  const Declaration* leader = nullptr;
  for (Declaration* candidate : candidates) {
    FunctionDeclaration* function = function_of(context, candidate, callee, arguments);
    const std::optional<uint64_t> cost = function ? call_cost(context, *function, arguments) : std::nullopt;
    if (!cost || *cost > best) continue;
    // Unlike in C++, a tie mostly stands. But DXC gives operators C++'s rule, and has no instance that returns an
    // array.
    const bool breaks_tie = *cost == best && (callee.is_operator || function->type->is(TypeKind::Array) ||
                                              choice.function->type->is(TypeKind::Array));
    if (*cost < best || (breaks_tie && is_narrower(context, candidate, leader))) {
      choice = {function};
      leader = candidate;
      best = *cost;
    } else if (!breaks_tie || !is_narrower(context, leader, candidate)) {
      choice.rival = function;
    }
  }
  return choice;
}

std::string describe_call(const Callee& callee, Expressions arguments) {
  std::string types;
  for (const Expression* argument : arguments)
    types += format("{}{}", types.empty() ? "" : ", ", describe(argument->type));
  return format("{}({})", callee.name->text, types);
}

Expression* report_mismatch(Context& context, const Candidates& candidates, const Callee& callee,
                            Expressions arguments) {
  Expression* result = context.error(callee.loc, "no function matches the call '{}'", describe_call(callee, arguments));
  for (Declaration* candidate : candidates) {
    std::string reason = "its template arguments do not fit";
    if (const FunctionDeclaration* function = function_of(context, candidate, callee, arguments)) {
      call_cost(context, *function, arguments, &reason);
    }
    context.note(candidate->loc, "not this one: {}", reason);
  }
  return result;
}

Expression* build_call(Context& context, FunctionDeclaration& function, const Callee& callee, Expressions given) {
  Expression* receiver = nullptr;
  if (function.receiver) {
    const Type* owner = function.receiver->type;
    const bool has_this = context.at.function && context.at.function->receiver;
    receiver = callee.receiver || !has_this ? callee.receiver : check_this(context, callee.loc);
    if (!receiver || (receiver->type != owner && !derives_from(receiver->type, owner))) {
      return context.error(callee.loc, "the method '{}' needs an object of type '{}'", function.text(),
                           describe(owner));
    }
    receiver = apply_conversion(context, receiver, owner);
  }
  const auto parameters = function.parameters;
  const Expressions arguments =
      given.size() == parameters.size() ? given : context.lasting.make_array<Expression*>(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    const VariableDeclaration& parameter = *parameters[i];
    complete_instance(context, parameter.type, callee.loc);
    if (i >= given.size() && parameter.initializer->type->is_error() && context.diagnostics.error_count() == 0)
      return context.error(parameter.initializer->loc, "this default is not valid for the instance that is called");
    if (i < given.size()) warn_if_comma(context, given[i]);
    arguments[i] = i < given.size() ? pass_argument(context, given[i], parameter.type, direction_of(parameter))
                                    : parameter.initializer;
    if (i >= given.size()) count_default(context, *arguments[i], callee.loc);
    check_coherence(context, parameter, arguments[i]);
    if (context.options.is_vulkan) check_vertex_argument(context, parameter, arguments[i]);
  }
  want_body(context, function, callee.loc);
  complete_instance(context, function.type, callee.loc);
  Expression* call = context.value<CallExpression>(callee.loc, function.type, &function, receiver, arguments);
  // The object before a static method is still evaluated.
  if (callee.receiver && !receiver)
    return context.value<BinaryExpression>(callee.loc, call->type, BinaryOperator::Comma, callee.receiver, call);
  return call;
}

}  // namespace

Expression* check_call(Context& context, const Callee& callee, Expressions arguments) {
  const auto is_error = [](const Expression* operand) { return operand && operand->type->is_error(); };
  if (context.at.is_trial || is_error(callee.receiver) || std::ranges::any_of(arguments, is_error) ||
      (callee.template_arguments && is_dependent(*callee.template_arguments))) {
    return context.invalid(callee.loc);
  }
  if (Expression* call = context.vulkan ? call_vulkan_intrinsic(context, callee, arguments) : nullptr) return call;
  IntrinsicUse use{callee.qualifier,
                   callee.name,
                   callee.loc,
                   callee.receiver,
                   callee.template_arguments.value_or(TemplateArguments{}),
                   arguments};
  if (callee.overloads == nullptr) complete_instances(context, use.template_arguments, callee.loc);
  if (callee.receiver && callee.receiver->type->is(TypeKind::Object)) return call_intrinsic(context, use);

  const Candidates candidates = find_candidates(context, callee, arguments);
  const bool found_method = callee.overloads && callee.overloads->scope->kind == ScopeKind::Struct;
  // As in DXC, an intrinsic that takes the arguments hides every function of its name.
  if (!callee.receiver && !found_method && is_intrinsic(context, callee.qualifier, callee.name) &&
      (candidates.empty() || match_intrinsic(context, use))) {
    if (!candidates.empty()) use.template_arguments = {};
    return call_intrinsic(context, use);
  }
  if (candidates.empty()) {
    if (callee.receiver) return report_no_member(context, "method", callee.receiver->type, callee.name, callee.loc);
    return report_undeclared(context, "function", callee.name, callee.loc);
  }
  const Choice choice = choose(context, candidates, callee, arguments);
  if (!choice.function) return report_mismatch(context, candidates, callee, arguments);
  if (choice.rival) {
    Expression* result = context.error(callee.loc, "the call '{}' is ambiguous", describe_call(callee, arguments));
    context.note(choice.rival->loc, "it could mean this");
    context.note(choice.function->loc, "or this");
    return result;
  }
  return build_call(context, *choice.function, callee, arguments);
}

bool has_operator(Context& context, const Type* type, std::string_view spelling) {
  return type->is(TypeKind::Struct) &&
         context.names.find_member(type->structure().members, operator_name(context, spelling));
}

Expression* call_operator(Context& context, std::string_view spelling, Expression* first,
                          std::span<Expression* const> others, SourceLoc loc) {
  if (!has_operator(context, first->type, spelling))
    return context.error(loc, "'{}' has no operator '{}'", describe(first->type), spelling);
  Callee callee{.name = operator_name(context, spelling), .loc = loc, .receiver = first};
  callee.overloads = context.names.find_member(first->type->structure().members, callee.name);
  callee.is_operator = true;
  return check_call(context, callee, context.lasting.copy(SmallVector<Expression*>{others}));
}

void check_operator(Context& context, const FunctionDeclaration& function) {
  constexpr std::string_view kPrefix = "operator";
  const std::string_view name = function.text();
  if (!name.starts_with(kPrefix)) return;
  const std::string_view spelling = name.substr(kPrefix.size());
  if (spelling.empty() || std::isalnum(static_cast<unsigned char>(spelling[0])) != 0 || spelling[0] == '_') return;
  const bool is_only_unary = spelling == "!" || spelling == "~";
  const bool may_be_unary = is_only_unary || spelling == "+" || spelling == "-" || spelling == "*" || spelling == "&";
  const size_t count = function.parameters.size();
  if (!function.receiver) {
    context.error(function.loc, "'{}' must be a method, and not a static one", name);
  } else if (spelling != "()" && (count == 0 ? !may_be_unary : count > 1 || is_only_unary)) {
    context.error(function.loc, "'{}' cannot have {} parameters", name, count);
  }
}

}  // namespace sheen::hlsl
