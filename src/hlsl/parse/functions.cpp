// Functions and methods.
#include "hlsl/check/attributes.h"
#include "hlsl/check/calls.h"
#include "hlsl/check/flow.h"
#include "hlsl/check/nodes.h"
#include "hlsl/check/placement.h"
#include "hlsl/check/suspicious.h"
#include "hlsl/check/variable_flow.h"
#include "hlsl/parse/parser.h"

namespace sheen::hlsl {

// After `Struct::name`, the rest of a declaration sees the struct's members, behind any template parameters.
Scope* Parser::scope_after(const Name& name) const {
  Scope* scope = context_.at.scope;
  if (!name.qualifier) return scope;
  if (scope->kind != ScopeKind::TemplateArguments) return name.qualifier;
  scope->parent = name.qualifier;
  return scope;
}

// From the opening bracket to the body. The caller has entered `scope_after(name)`.
FunctionDeclaration* Parser::parse_signature(const Specifiers& specifiers, const Name& name) {
  auto* function = context_.declaration<FunctionDeclaration>(name.loc, name.identifier, nullptr);
  while (function->scope->kind == ScopeKind::TemplateArguments) function->scope = function->scope->parent;
  const auto* owner = as<StructDeclaration>(function->scope->owner);
  function->modifiers = specifiers.modifiers;
  if (!specifiers.modifiers.has(Modifier::Static)) function->receiver = owner;
  if (specifiers.defines_type) context_.error(specifiers.loc, "a type cannot be defined in a function's result");

  expect(TokenKind::LeftParen);
  if (at(Keyword::Void) && next_is(TokenKind::RightParen)) cursor_.advance();
  VariableList parameters;
  for (bool more = !at(TokenKind::RightParen); more; more = accept(TokenKind::Comma)) {
    VariableDeclaration* parameter = parse_parameter();
    parameter->index = parameters.size();
    if (!parameter->initializer && !parameters.empty() && parameters.back()->initializer) {
      context_.error(parameter->loc, "a parameter after one with a default needs a default too");
    }
    parameters.push_back(parameter);
  }
  expect(TokenKind::RightParen);
  function->parameters = context_.arena.copy(parameters);
  function->type = parse_declared_type(specifiers);
  function->annotations = parse_annotations(specifiers.attributes);
  skip_effect_annotations();
  check_operator(context_, *function);
  check_modifiers(context_, owner ? Site::Method : Site::Function, specifiers.modifiers, function->type,
                  specifiers.loc);
  check_attribute_sites(context_, specifiers.attributes, {AttributeSite::Function, AttributeSite::Varying});
  check_node_shader(context_, *function);
  if (!specifiers.attributes.empty()) check_function_attributes(context_, *function);
  if (!function->annotations->semantic.empty()) check_result_semantic(context_, *function);
  if (specifiers.narrow_name) warn_of_promotion(context_, specifiers.narrow_name->text, function->type, specifiers.loc);
  if (function->type->is(TypeKind::String)) context_.error(specifiers.loc, "a function cannot return a string");
  return function;
}

VariableDeclaration* Parser::parse_parameter() {
  const Specifiers specifiers = parse_specifiers(parse_attributes());
  Name name{.loc = loc()};
  if (at(TokenKind::Identifier)) name.identifier = expect_name("a parameter's name");
  return parse_variable(specifiers, name, Site::Parameter, false);
}

// In a template, a default need only be valid for the instances that use it.
void Parser::parse_default_argument(VariableDeclaration& parameter) {
  if (!nesting_.bodies_are_pending) return initialize_variable(context_, parameter, parse_assignment());
  uint32_t failures = 0;
  const Override quiet{context_.at.failures, &failures};
  const SourceLoc start = loc();
  const size_t mark = cursor_.mark();
  try {
    initialize_variable(context_, parameter, parse_assignment());
  } catch (const SyntaxError&) {
    cursor_.rewind(mark);
    skip_list_item();
  }
  if (failures != 0) parameter.initializer = context_.invalid(start);
}

// Gives whether it had a body.
bool Parser::parse_function(const Specifiers& specifiers, const Name& name) {
  const bool is_local = context_.at.scope->kind == ScopeKind::Block;
  const Override inside{context_.at.scope, scope_after(name)};
  if (name.template_arguments) context_.error(name.loc, "a specialisation begins with 'template<>'");
  FunctionDeclaration* written = parse_signature(specifiers, name);
  // A prototype in a block names a function of the namespace around it.
  while (is_local && written->scope->kind != ScopeKind::Namespace && !written->scope->is_global())
    written->scope = written->scope->parent;
  FunctionDeclaration& function = declare_function(context_, *written, name.qualifier != nullptr);
  if (&function != written && !name.qualifier && written->scope->kind == ScopeKind::Struct &&
      function.scope == written->scope) {
    context_.error(name.loc, "the method '{}' is already declared", function.text());
    context_.note(function.loc, "it was declared here");
  }
  if (!at(TokenKind::LeftBrace)) {
    if (!is_local && !function.body) adopt_prototype(context_, function, *written);
    return false;
  }
  if (is_local) fail(loc(), "a function cannot be defined inside another");
  if (nesting_.open_structs != 0) written->modifiers.add(Modifier::Inline);
  parse_definition(function, *written);
  return true;
}

// At the opening brace. The body is read now, at the end of its struct, or when it is first called.
void Parser::parse_definition(FunctionDeclaration& function, FunctionDeclaration& definition) {
  if (function.is_specialized && nesting_.bodies_are_pending) return skip_brackets();
  if (function.body || function.pending) {
    context_.error(definition.loc, "'{}' is already defined", function.text());
    context_.note(function.loc, "it was defined here");
  }
  const size_t start = cursor_.mark();
  const bool is_now = !nesting_.bodies_are_pending && nesting_.open_structs == 0;
  if (!is_now) skip_brackets();
  if (nesting_.bodies_are_pending) {
    definition.pending =
        context_.arena.make<PendingBody>(cursor_.save(start, context_.lasting), context_.at.scope, context_.at.horizon);
  }
  adopt_definition(context_, function, definition);
  if (is_now) {
    parse_body(function);
  } else if (!nesting_.bodies_are_pending) {
    deferred_.push_back({&function, context_.at.scope, start});
  }
}

void Parser::parse_body(FunctionDeclaration& function) {
  const Override nesting{nesting_, {}};
  const Override inside{context_.at.function, &function};
  const Override unbuffered{context_.at.buffer, nullptr};
  const Block block{context_};
  function.local_count = static_cast<uint32_t>(function.parameters.size());
  for (VariableDeclaration* parameter : function.parameters) {
    parameter->scope = context_.at.scope;
    bind_name(context_, *parameter);
    require_complete(context_, *parameter);
  }
  if (!function.type->is(TypeKind::Void)) require_complete(context_, function);
  const uint32_t errors = context_.diagnostics.error_count();
  function.body = parse_braces();
  if (context_.diagnostics.error_count() == errors) {
    warn_of_unset_outputs(context_, function, cursor_.previous_loc());
    warn_of_unused_variables(context_, function);
  }
  const bool needs_value = !function.type->is(TypeKind::Void) && !function.type->is_error();
  if (needs_value && context_.diagnostics.error_count() == errors && can_reach_end(function.body)) {
    context_.warning(Warning::ReturnType, cursor_.previous_loc(), "'{}' can reach its end without returning a value",
                     function.text());
  }
}

}  // namespace sheen::hlsl
