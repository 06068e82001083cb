#include "hlsl/check/templates.h"

#include <algorithm>

#include "base/limits.h"
#include "base/override.h"
#include "base/small_vector.h"
#include "hlsl/builtins/objects.h"
#include "hlsl/check/builtins.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/declare.h"
#include "hlsl/check/vulkan.h"

namespace sheen::hlsl {
namespace {

using ArgumentList = SmallVector<TemplateArgument, 8>;

// Inside the template, with these arguments. Errors there are real unless `failures` counts them.
Context::Position inside(Context& context, const TemplateDeclaration& generic, TemplateArguments arguments,
                         SourceLoc loc, uint32_t* failures = nullptr) {
  if (context.at.instantiation_depth >= limits::kTemplateDepth) {
    context.diagnostics.fatal(loc, "templates are nested more than {} deep", limits::kTemplateDepth);
  }
  return {.scope = bind_arguments(context, generic, arguments),
          .horizon = generic.horizon,
          .failures = failures,
          .instantiation_depth = context.at.instantiation_depth + 1,
          .is_trial = context.at.is_trial};
}

// Gives a value its parameter's type, and a type its plain form. False if it is the wrong kind of argument.
bool normalize(Context& context, const TemplateDeclaration& generic, ArgumentList& arguments, uint32_t index,
               SourceLoc loc) {
  const TemplateParameter& parameter = generic.parameters[index];
  TemplateArgument& argument = arguments[index];
  if (argument.kind != parameter.takes) return false;
  const Type* type = parameter.value_type;
  if (!type) {
    argument.type = argument.type->plain;
    return !argument.type->is_error() &&
           (!argument.type->is(TypeKind::Object) || info(argument.type->object).is_nameable());
  }
  if (parameter.value_type_tokens) {
    const Override detour{context.at, inside(context, generic, {arguments.data(), index}, loc, context.at.failures)};
    type = context.instantiator->replay_type(parameter.value_type_tokens);
  }
  if ((!type->is(TypeKind::Scalar) && !type->is(TypeKind::Enum)) || info(type->scalar).is_float()) return false;
  argument = {TemplateArgument::Kind::Value, type->plain,
              convert_number({argument.value}, ScalarKind::Int64, type->scalar).integer};
  return true;
}

// Fills the unknown arguments from the defaults, and checks them all. Those from the first pattern on go unchecked.
bool complete_arguments(Context& context, const TemplateDeclaration& generic, ArgumentList& arguments, SourceLoc loc,
                        bool allows_patterns = false) {
  if (arguments.size() > generic.parameters.size()) {
    context.error(loc, "'{}' takes at most {} template arguments", generic.text(), generic.parameters.size());
    return false;
  }
  const uint32_t kept = allows_patterns ? arguments.size() : 0;
  arguments.resize(generic.parameters.size());
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    const TemplateParameter& parameter = generic.parameters[i];
    if (arguments[i].kind == TemplateArgument::Kind::Unknown && i >= kept && parameter.default_argument) {
      const Override detour{context.at, inside(context, generic, {arguments.data(), i}, loc, context.at.failures)};
      arguments[i] = context.instantiator->replay_argument(parameter.default_argument, parameter.takes);
    }
    if (allows_patterns && is_dependent({arguments.data(), i + 1})) continue;
    if (!normalize(context, generic, arguments, i, loc)) {
      const bool takes_template = parameter.takes == TemplateArgument::Kind::Template;
      context.error(loc, "template argument {} of '{}' must be {}", i + 1, generic.text(),
                    parameter.value_type ? "an integer"
                    : takes_template     ? "a template"
                                         : "a type");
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
  if (++context.instance_count > limits::kTemplateInstances)
    context.diagnostics.fatal(generic.loc, "templates have more than {} instances", limits::kTemplateInstances);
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
    if (argument.is_const) list += "const ";
    if (argument.is_volatile) list += "volatile ";
    if (argument.kind == TemplateArgument::Kind::Template) {
      list += qualified_name(*argument.type->declaration);
    } else {
      list += argument.kind == TemplateArgument::Kind::Type ? describe(argument.type) : format("{}", argument.value);
    }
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
    structure->is_class = generic.is_class;
    structure->template_arguments = instance->arguments;
    structure->spelling = context.arena.copy_text(spell(*instance));
    constexpr size_t kBytesPerToken = 4;
    context.count_repeated(structure->spelling.size() / kBytesPerToken, loc);  // A name can double at each level.
    instance->declaration = structure;
  }
  return instance;
}

// Deduces a partial specialisation's parameters. It holds if its arguments, parsed again with them, are the instance's.
bool specialization_holds(Context& context, const TemplateDeclaration& partial, ArgumentList& deduced,
                          const TemplateInstance& instance, SourceLoc loc) {
  if (!match_pattern(context, partial.pattern, instance.arguments, deduced)) return false;
  uint32_t failures = 0;
  const Override quiet{context.at.failures, &failures};
  if (!complete_arguments(context, partial, deduced, loc)) return false;
  const Override detour{context.at, inside(context, partial, deduced, loc, &failures)};
  ArgumentList written{context.instantiator->replay_arguments(partial.pattern_tokens, *instance.generic)};
  return failures == 0 && complete_arguments(context, *instance.generic, written, loc) &&
         std::ranges::equal(written, instance.arguments);
}

struct InstanceSource {
  TemplateDeclaration* generic;
  TemplateArguments arguments;
};

// The narrowest partial specialisation that holds, or else the template itself.
InstanceSource choose_source(Context& context, const TemplateInstance& instance, SourceLoc loc) {
  SmallVector<InstanceSource, 4> matches;
  for (TemplateDeclaration* partial = instance.generic->next; partial; partial = partial->next) {
    ArgumentList deduced(partial->parameters.size(), {});
    if (specialization_holds(context, *partial, deduced, instance, loc))
      matches.push_back({partial, context.arena.copy(deduced)});
  }
  if (matches.empty()) return {instance.generic, instance.arguments};
  InstanceSource best = matches[0];
  for (const InstanceSource& match : matches) {
    if (covers(context, *best.generic, *match.generic) && !covers(context, *match.generic, *best.generic)) best = match;
  }
  for (const InstanceSource& match : matches) {
    if (match.generic == best.generic || covers(context, *match.generic, *best.generic)) continue;
    context.error(loc, "'{}' matches two specialisations, and neither is the narrower", spell(instance));
    context.note(match.generic->loc, "it could mean this");
    context.note(best.generic->loc, "or this");
    break;
  }
  return best;
}

void instantiate_struct(Context& context, TemplateInstance& instance, SourceLoc loc) {
  if (instance.is_explicit || instance.source) return;
  const InstanceSource source = choose_source(context, instance, loc);
  if (!source.generic->is_defined || instance.source) return;
  source.generic->is_used = true;
  instance.source = source.generic;
  instance.source_arguments = source.arguments;
  apply_attributes(*as<StructDeclaration>(instance.declaration), source.generic->attributes);
  const uint32_t errors = context.diagnostics.error_count();
  {
    const Override detour{context.at, inside(context, *source.generic, source.arguments, loc)};
    context.instantiator->replay_struct(source.generic->tokens, *as<StructDeclaration>(instance.declaration));
    context.instantiator->add_outer_members(instance);
  }
  if (context.diagnostics.error_count() != errors)
    context.diagnostics.note(loc, "in '{}', which is used here", spell(instance));
}

// An argument of the wrong kind, which only a pattern can have, stands for an error.
Declaration* declare_argument(Context& context, const TemplateParameter& parameter, const TemplateArgument& argument) {
  const bool is_usable = argument.kind == parameter.takes || argument.kind == TemplateArgument::Kind::Parameter;
  const Type* type = is_usable ? argument.type : context.types.error();
  if (parameter.value_type) {
    auto* constant = context.declaration<ConstantDeclaration>(parameter.loc, parameter.name, type);
    constant->value = argument.value;
    return constant;
  }
  if (parameter.takes == TemplateArgument::Kind::Template && type->declaration)
    return const_cast<Declaration*>(type->declaration);
  auto* alias = context.declaration<AliasDeclaration>(parameter.loc, parameter.name, without_literals(context, type));
  if (argument.is_const) alias->modifiers = Modifier::Const;
  return alias;
}

}  // namespace

const Type* without_literals(Context& context, const Type* type) {
  if (!type->is_literal()) return type;
  return context.types.with_scalar(type, type->scalar == ScalarKind::LiteralInt ? ScalarKind::Int : ScalarKind::Float);
}

Scope* bind_arguments(Context& context, const TemplateDeclaration& generic, TemplateArguments arguments) {
  Scope* scope = context.names.add_scope(ScopeKind::TemplateArguments, generic.scope);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const TemplateParameter& parameter = generic.parameters[i];
    if (parameter.name) context.names.bind(scope, parameter.name, declare_argument(context, parameter, arguments[i]));
  }
  return scope;
}

const Type* instantiate_type(Context& context, Declaration& generic, TemplateArguments arguments, SourceLoc loc) {
  const auto* written = as<TemplateDeclaration>(&generic);
  const bool is_pattern = is_dependent(arguments) || (written && written->makes == TemplateKind::Parameter);
  // An alias is replaced even in a pattern, so that deduction sees through it.
  if (is_pattern && (!written || written->makes != TemplateKind::Alias))
    return make_pattern(context, TypePattern::Form::Instance, &generic, arguments);
  if (!written) complete_instances(context, arguments, loc);
  if (const auto* builtin = as<BuiltinTemplateDeclaration>(&generic)) {
    if (builtin->makes == TypeKind::Spirv)
      return instantiate_spirv_type(context, builtin->spirv, builtin->text(), arguments, loc);
    return instantiate_builtin(context, *builtin, arguments, loc);
  }
  auto& user = *as<TemplateDeclaration>(&generic);
  if (user.makes == TemplateKind::Struct) {
    TemplateInstance* instance = struct_instance(context, user, arguments, loc);
    return instance ? instance->declaration->type : context.types.error();
  }
  ArgumentList all{arguments};
  if (!complete_arguments(context, user, all, loc, is_pattern)) return context.types.error();
  const Override detour{context.at, inside(context, user, all, loc, context.at.failures)};
  return context.instantiator->replay_type(user.tokens);
}

void complete_instance(Context& context, const Type* type, SourceLoc loc) {
  type = type->innermost();
  if (!type->is(TypeKind::Struct) || type->structure().is_complete || !type->structure().generic || context.at.is_trial)
    return;
  instantiate_struct(
      context, *find_instance(context, *type->structure().generic, type->structure().template_arguments).first, loc);
}

void complete_instances(Context& context, TemplateArguments arguments, SourceLoc loc) {
  for (const TemplateArgument& argument : arguments) {
    if (argument.kind == TemplateArgument::Kind::Type) complete_instance(context, argument.type, loc);
  }
}

const Declaration* instantiate_variable(Context& context, TemplateDeclaration& generic, TemplateArguments arguments,
                                        SourceLoc loc) {
  ArgumentList all{arguments};
  if (context.at.is_trial || is_dependent(arguments) || !complete_arguments(context, generic, all, loc)) return nullptr;
  const auto [instance, is_new] = find_instance(context, generic, all);
  if (is_new) {
    const InstanceSource source = choose_source(context, *instance, loc);
    const Override detour{context.at, inside(context, *source.generic, source.arguments, loc)};
    instance->declaration = context.instantiator->replay_declaration(source.generic->tokens);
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
    generic.is_used = true;
    add_function(context, *function);
    instance->declaration = function;
  }
  return as<FunctionDeclaration>(instance->declaration);
}

void define_instances(Context& context, TemplateDeclaration& generic) {
  for (const TemplateInstance* instance = generic.newest_instance; instance; instance = instance->older) {
    auto* function = as<FunctionDeclaration>(instance->declaration);
    if (!function || function->body || function->is_specialized) continue;
    const Override detour{context.at, inside(context, generic, instance->arguments, generic.loc)};
    if (const auto* defined = as<FunctionDeclaration>(context.instantiator->replay_declaration(generic.tokens))) {
      adopt_definition(context, *function, *defined);
    }
  }
}

void want_body(Context& context, FunctionDeclaration& function, SourceLoc loc) {
  if (function.first_call) return;
  function.first_call = loc;
  function.first_caller = context.at.function;
  if (!function.pending) return;
  function.pending->depth = context.at.instantiation_depth + 1;
  if (function.pending->depth >= limits::kTemplateDepth) {
    context.diagnostics.fatal(loc, "templates are nested more than {} deep", limits::kTemplateDepth);
  }
  context.wanted_bodies.push_back(&function);
}

}  // namespace sheen::hlsl
