#include "hlsl/check/templates.h"

#include <algorithm>

#include "base/override.h"
#include "base/small_vector.h"
#include "hlsl/builtins/objects.h"
#include "hlsl/check/builtins.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/declare.h"

namespace sheen::hlsl {
namespace {

using ArgumentList = SmallVector<TemplateArgument, 8>;

constexpr uint32_t kDeepestInstantiation = 256;

// Inside the template, with these arguments. Errors there are real unless `failures` counts them.
Context::Position inside(Context& context, const TemplateDeclaration& generic, TemplateArguments arguments,
                         SourceLoc loc, uint32_t* failures = nullptr) {
  if (context.at.instantiation_depth >= kDeepestInstantiation) {
    context.diagnostics.fatal(loc, "templates are nested more than {} deep", kDeepestInstantiation);
  }
  return {.scope = bind_arguments(context, generic, arguments),
          .horizon = generic.horizon,
          .failures = failures,
          .instantiation_depth = context.at.instantiation_depth + 1};
}

// Gives a value its parameter's type, and a type its plain form. False if it is the wrong kind of argument.
bool normalize(const TemplateParameter& parameter, TemplateArguments earlier, TemplateArgument& argument) {
  const Type* type = parameter.value_type;
  if (argument.kind != (type ? TemplateArgument::Kind::Value : TemplateArgument::Kind::Type)) return false;
  if (!type) {
    argument.type = argument.type->plain;
    return !argument.type->is_error() &&
           (!argument.type->is(TypeKind::Object) || info(argument.type->object).is_nameable());
  }
  if (type->is(TypeKind::Dependent))
    type = type->count < earlier.size() && !type->declaration ? earlier[type->count].type : argument.type;
  if (!type->is(TypeKind::Scalar) && !type->is(TypeKind::Enum)) return false;
  if (info(type->scalar).is_float()) return false;
  argument = {TemplateArgument::Kind::Value, type->plain,
              convert_number({argument.value}, ScalarKind::Int64, type->scalar).integer};
  return true;
}

// Fills the unknown arguments from the defaults, and checks them all.
bool complete_arguments(Context& context, const TemplateDeclaration& generic, ArgumentList& arguments, SourceLoc loc) {
  if (arguments.size() > generic.parameters.size()) {
    context.error(loc, "'{}' takes at most {} template arguments", generic.text(), generic.parameters.size());
    return false;
  }
  arguments.resize(generic.parameters.size());
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    const TemplateParameter& parameter = generic.parameters[i];
    const TemplateArguments earlier{arguments.data(), i};
    if (arguments[i].kind == TemplateArgument::Kind::Unknown && parameter.default_argument) {
      const Override detour{context.at, inside(context, generic, earlier, loc, context.at.failures)};
      arguments[i] = context.instantiator->replay_argument(parameter.default_argument);
    }
    if (!normalize(parameter, earlier, arguments[i])) {
      context.error(loc, "template argument {} of '{}' must be {}", i + 1, generic.text(),
                    parameter.value_type ? "an integer" : "a type");
      return false;
    }
  }
  return true;
}

// A new one has no declaration yet.
std::pair<TemplateInstance*, bool> find_instance(Context& context, TemplateDeclaration& generic,
                                                 TemplateArguments arguments) {
  uint64_t hash = hash_mix(0, reinterpret_cast<uintptr_t>(&generic));
  for (const TemplateArgument& argument : arguments) {
    hash = hash_mix(hash_mix(hash, reinterpret_cast<uintptr_t>(argument.type)), static_cast<uint64_t>(argument.value));
  }
  TemplateInstance* instance = context.instances.find(hash, [&](const TemplateInstance* old) {
    return old->generic == &generic && std::ranges::equal(old->arguments, arguments);
  });
  if (instance) return {instance, false};
  instance =
      context.arena.make<TemplateInstance>(&generic, context.arena.copy(arguments), nullptr, generic.newest_instance);
  generic.newest_instance = instance;
  context.instances.insert(hash, instance);
  return {instance, true};
}

std::string spell(const TemplateInstance& instance) {
  std::string list;
  for (const TemplateArgument& argument : instance.arguments) {
    list += list.empty() ? "" : ", ";
    list += argument.kind == TemplateArgument::Kind::Type ? describe(argument.type) : format("{}", argument.value);
  }
  return format("{}<{}{}>", instance.generic->text(), list, list.ends_with('>') ? " " : "");
}

TemplateInstance* struct_instance(Context& context, TemplateDeclaration& generic, TemplateArguments written,
                                  SourceLoc loc) {
  ArgumentList arguments{written};
  if (!complete_arguments(context, generic, arguments, loc)) return nullptr;
  TemplateInstance* instance = find_instance(context, generic, arguments).first;
  if (!instance->declaration) {
    const Override detour{context.at, {.scope = generic.scope}};
    StructDeclaration* structure = add_struct(context, generic.name, generic.loc);
    structure->generic = &generic;
    structure->template_arguments = instance->arguments;
    structure->spelling = context.arena.copy_text(spell(*instance));
    instance->declaration = structure;
  }
  return instance;
}

// Whether a partial specialisation's arguments, parsed again with what was deduced, are the instance's.
bool specialization_holds(Context& context, const TemplateDeclaration& partial, const ArgumentList& deduced,
                          const TemplateInstance& instance, SourceLoc loc) {
  if (is_dependent(deduced)) return false;
  uint32_t failures = 0;
  const Override detour{context.at, inside(context, partial, deduced, loc, &failures)};
  ArgumentList written{context.instantiator->replay_arguments(partial.pattern_tokens)};
  return failures == 0 && complete_arguments(context, *instance.generic, written, loc) &&
         std::ranges::equal(written, instance.arguments);
}

void instantiate_struct(Context& context, TemplateInstance& instance, SourceLoc loc) {
  if (instance.is_explicit || instance.source) return;
  const TemplateDeclaration* chosen = instance.generic;
  ArgumentList arguments{instance.arguments};
  for (const TemplateDeclaration* partial = chosen->next; partial; partial = partial->next) {
    ArgumentList deduced(partial->parameters.size(), {});
    if (!match_pattern(context, partial->pattern, instance.arguments, deduced)) continue;
    for (uint32_t i = 0; i < deduced.size(); ++i) normalize(partial->parameters[i], {deduced.data(), i}, deduced[i]);
    if (!specialization_holds(context, *partial, deduced, instance, loc)) continue;
    if (chosen == instance.generic || specificity(*partial) > specificity(*chosen)) {
      chosen = partial;
      arguments = deduced;
    }
  }
  if (!chosen->is_defined) return;
  instance.source = chosen;
  const uint32_t errors = context.diagnostics.error_count();
  {
    const Override detour{context.at, inside(context, *chosen, arguments, loc)};
    context.instantiator->replay_struct(chosen->tokens, *as<StructDeclaration>(instance.declaration));
  }
  if (context.diagnostics.error_count() != errors)
    context.diagnostics.note(loc, "in '{}', which is used here", spell(instance));
}

const Type* without_literals(Context& context, const Type* type) {
  if (!type->is_literal()) return type;
  return context.types.with_scalar(type, type->scalar == ScalarKind::LiteralInt ? ScalarKind::Int : ScalarKind::Float);
}

}  // namespace

Scope* bind_arguments(Context& context, const TemplateDeclaration& generic, TemplateArguments arguments) {
  Scope* scope = context.names.add_scope(ScopeKind::TemplateArguments, generic.scope);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const TemplateParameter& parameter = generic.parameters[i];
    if (!parameter.name) continue;
    if (parameter.value_type) {
      auto* constant = context.declaration<ConstantDeclaration>(parameter.loc, parameter.name, arguments[i].type);
      constant->value = arguments[i].value;
      context.names.bind(scope, parameter.name, constant);
    } else {
      context.names.bind(scope, parameter.name,
                         context.declaration<AliasDeclaration>(parameter.loc, parameter.name, arguments[i].type));
    }
  }
  return scope;
}

const Type* instantiate_type(Context& context, Declaration& generic, TemplateArguments arguments, SourceLoc loc) {
  if (is_dependent(arguments)) return make_pattern(context, TypePattern::Form::Instance, &generic, arguments);
  if (const auto* builtin = as<BuiltinTemplateDeclaration>(&generic))
    return instantiate_builtin(context, *builtin, arguments, loc);
  auto& user = *as<TemplateDeclaration>(&generic);
  if (user.makes == TemplateKind::Struct) {
    TemplateInstance* instance = struct_instance(context, user, arguments, loc);
    if (!instance) return context.types.error();
    instantiate_struct(context, *instance, loc);
    return instance->declaration->type;
  }
  ArgumentList all{arguments};
  if (!complete_arguments(context, user, all, loc)) return context.types.error();
  const Override detour{context.at, inside(context, user, all, loc, context.at.failures)};
  return context.instantiator->replay_type(user.tokens);
}

void complete_instance(Context& context, const Type* type, SourceLoc loc) {
  type = type->innermost();
  if (!type->is(TypeKind::Struct) || type->structure().is_complete || !type->structure().generic) return;
  instantiate_struct(
      context, *find_instance(context, *type->structure().generic, type->structure().template_arguments).first, loc);
}

const Declaration* instantiate_variable(Context& context, TemplateDeclaration& generic, TemplateArguments arguments,
                                        SourceLoc loc) {
  ArgumentList all{arguments};
  if (is_dependent(arguments) || !complete_arguments(context, generic, all, loc)) return nullptr;
  const auto [instance, is_new] = find_instance(context, generic, all);
  if (is_new) {
    const Override detour{context.at, inside(context, generic, all, loc)};
    instance->declaration = context.instantiator->replay_declaration(generic.tokens);
  } else if (!instance->declaration) {
    context.error(loc, "'{}' is defined by itself", spell(*instance));
  }
  return instance->declaration;
}

StructDeclaration* specialize_struct(Context& context, TemplateDeclaration& generic, TemplateArguments arguments,
                                     SourceLoc loc) {
  TemplateInstance* instance = is_dependent(arguments) ? nullptr : struct_instance(context, generic, arguments, loc);
  if (!instance) return nullptr;
  instance->is_explicit = true;
  return as<StructDeclaration>(instance->declaration);
}

FunctionDeclaration* deduce_function(Context& context, TemplateDeclaration& generic, TemplateArguments written,
                                     std::span<const Type* const> argument_types, SourceLoc loc) {
  if (written.size() > generic.parameters.size() || argument_types.size() > generic.pattern.size()) return nullptr;
  ArgumentList arguments{written};
  arguments.resize(generic.parameters.size());
  for (size_t i = 0; i < argument_types.size(); ++i) {
    if (!generic.pattern[i].type->is(TypeKind::Dependent)) continue;
    // What was written is not deduced: an argument may convert to it.
    ArgumentList found(arguments.size(), {});
    const TemplateArgument given{TemplateArgument::Kind::Type, without_literals(context, argument_types[i])};
    if (!match_pattern(context, generic.pattern.subspan(i, 1), {&given, 1}, found)) continue;
    for (size_t k = written.size(); k < arguments.size(); ++k) {
      if (arguments[k].kind == TemplateArgument::Kind::Unknown) arguments[k] = found[k];
      if (found[k].kind != TemplateArgument::Kind::Unknown && !are_same_patterns({&found[k], 1}, {&arguments[k], 1}))
        return nullptr;
    }
  }
  uint32_t failures = 0;
  Context::Position trying = context.at;
  trying.failures = &failures;
  const Override detour{context.at, trying};
  if (!complete_arguments(context, generic, arguments, loc)) return nullptr;
  const auto [instance, is_new] = find_instance(context, generic, arguments);
  if (is_new) {
    context.at = inside(context, generic, arguments, loc, &failures);
    auto* function = as<FunctionDeclaration>(context.instantiator->replay_declaration(generic.tokens));
    if (!function || failures != 0) return nullptr;
    function->template_arguments = instance->arguments;
    add_function(context, *function);
    instance->declaration = function;
  }
  return as<FunctionDeclaration>(instance->declaration);
}

void define_instances(Context& context, TemplateDeclaration& generic) {
  for (const TemplateInstance* instance = generic.newest_instance; instance; instance = instance->older) {
    auto* function = as<FunctionDeclaration>(instance->declaration);
    if (!function || function->body) continue;
    const Override detour{context.at, inside(context, generic, instance->arguments, generic.loc)};
    if (const auto* defined = as<FunctionDeclaration>(context.instantiator->replay_declaration(generic.tokens))) {
      adopt_definition(context, *function, *defined);
    }
  }
}

void want_body(Context& context, FunctionDeclaration& function, SourceLoc loc) {
  if (function.first_call) return;
  function.first_call = loc;
  if (!function.pending) return;
  function.pending->depth = context.at.instantiation_depth + 1;
  if (function.pending->depth >= kDeepestInstantiation) {
    context.diagnostics.fatal(loc, "templates are nested more than {} deep", kDeepestInstantiation);
  }
  context.wanted_bodies.push_back(&function);
}

}  // namespace sheen::hlsl
