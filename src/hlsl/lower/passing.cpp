#include "hlsl/lower/passing.h"

#include <algorithm>

#include "hlsl/builtins/objects.h"
#include "hlsl/check/context.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/lower/call_buffer.h"
#include "hlsl/lower/calls.h"
#include "hlsl/lower/globals.h"
#include "hlsl/lower/mangle.h"

namespace sheen::hlsl::lowering {
namespace {

using ir::Passing;

constexpr Passing kHitParameters[] = {Passing::Payload, Passing::Attributes};
constexpr Passing kCallableParameters[] = {Passing::CallableData};

std::span<const Passing> ray_parameters(ir::Stage stage) {
  switch (stage) {
    case ir::Stage::AnyHit:
    case ir::Stage::ClosestHit: return kHitParameters;
    case ir::Stage::Miss: return std::span(kHitParameters).first(1);
    case ir::Stage::Callable: return kCallableParameters;
    default: return {};
  }
}

std::string_view noun_of(Passing passing) {
  return passing == Passing::Payload ? "payload" : passing == Passing::Attributes ? "attributes" : "callable data";
}

void check_ray_data(Shader& shader, const Type* type, Passing passing, SourceLoc loc) {
  if (!type->is(TypeKind::Struct) || has_objects(type)) {
    shader.diagnostics.fatal(loc, "the {} must be a struct of nothing but numbers", noun_of(passing));
  }
  require_expandable(shader.diagnostics, loc, type);
  const StructDeclaration& structure = type->structure();
  if (!structure.is_payload || !links_later(shader.options)) return;
  if (shader.options.has_payload_qualifiers || std::exchange(shader.has_ignored_qualifiers, true)) return;
  shader.diagnostics.warning(
      Warning::PayloadQualifier, structure.loc,
      "payload qualifiers are ignored without lib_6_7, or lib_6_6 and -enable-payload-qualifiers");
}

void check_ray_signature(Shader& shader, const FunctionDeclaration& function) {
  const std::string_view stage = ir::info(shader.stage).name;
  const std::span<const Passing> wanted = ray_parameters(shader.stage);
  if (!function.type->is(TypeKind::Void)) shader.diagnostics.fatal(function.loc, "a {} shader must return void", stage);
  if (function.parameters.size() != wanted.size()) {
    shader.diagnostics.fatal(function.loc, "a {} shader takes {} parameters, not {}", stage, wanted.size(),
                             function.parameters.size());
  }
  for (size_t i = 0; i < wanted.size(); ++i) {
    const VariableDeclaration& parameter = *function.parameters[i];
    const bool is_in = wanted[i] == Passing::Attributes;
    if (direction_of(parameter) != (is_in ? Direction::In : Direction::InOut)) {
      shader.diagnostics.fatal(parameter.loc, "the {} must be an '{}' parameter", noun_of(wanted[i]),
                               is_in ? "in" : "inout");
    }
    check_ray_data(shader, parameter.type, wanted[i], parameter.loc);
    if (leaf_count(parameter.type) == 0 && links_later(shader.options))
      shader.diagnostics.fatal(function.loc, "the {} of a shader cannot be an empty struct", noun_of(wanted[i]));
  }
}

// The first of the types that the function takes or gives which cannot pass between libraries, if any.
const Type* find_unlinkable(const LanguageOptions& options, const FunctionDeclaration& function) {
  SmallVector<const Type*> types{function.type};
  if (function.receiver) types.push_back(function.receiver->type);
  for (const VariableDeclaration* parameter : function.parameters) types.push_back(parameter->type);
  for (const Type* type : types) {
    const Type* held = is_object(type, ObjectFamily::Patch) && links_later(options) ? type->element : type;
    if (has_objects(held) || type->is(TypeKind::String) || (type->is(TypeKind::Array) && type->count == 0)) return type;
  }
  return nullptr;
}

void check_linked_signature(Shader& shader, const FunctionDeclaration& function) {
  const std::string_view role = shader.options.is_kernel ? "is called from C" : "links between libraries";
  if (const Type* type = find_unlinkable(shader.options, function)) {
    shader.diagnostics.fatal(function.loc, "'{}' {}, so it can take and give only numbers, and not '{}'",
                             function.text(), role, describe(type));
  }
  require_expandable(shader.diagnostics, function.loc, function.type);
  for (const VariableDeclaration* parameter : function.parameters) {
    require_expandable(shader.diagnostics, function.loc, parameter->type);
    if (!parameter->modifiers.has(Modifier::GroupShared)) continue;
    shader.diagnostics.fatal(parameter->loc, "'{}' {}, so it cannot have a groupshared parameter", function.text(),
                             role);
  }
}

Passing passing_of(const VariableDeclaration& parameter) {
  return direction_of(parameter) == Direction::In ? Passing::In : Passing::InOut;
}

ValueId add_passed(Shader& shader, const Declaration& declaration, Passing passing,
                   std::optional<uint32_t> entry = {}) {
  ir::Module& module = shader.module;
  const Type* type = declaration.type;
  // A matrix travels by value in rows, whatever its orientation in memory.
  const TypeId declared = type->is(TypeKind::Matrix) && passing != Passing::InOut
                              ? module.types.matrix(info(type->scalar).declared, type->rows, type->count, true)
                              : shader.types.declared(type);
  return module.address(module.globals.add({.name = module.arena.copy_text(declaration.text()),
                                            .space = ir::Space::Passed,
                                            .type = declared,
                                            .loc = declaration.loc,
                                            .passing = passing,
                                            .entry = entry}));
}

// Gives the result, unless that is void, and then the arguments. Their globals are in the order of Microsoft's ABI,
// where `this` comes before the result.
ValueList add_passed_signature(Shader& shader, const FunctionDeclaration& callee, ir::Stage stage,
                               std::optional<uint32_t> entry = {}) {
  const ValueId receiver = callee.receiver ? add_passed(shader, *callee.receiver, Passing::InOut, entry) : ValueId{};
  ValueList addresses;
  if (!callee.type->is(TypeKind::Void)) addresses.push_back(add_passed(shader, callee, Passing::Result, entry));
  if (receiver) addresses.push_back(receiver);
  for (size_t i = 0; i < callee.parameters.size(); ++i) {
    const VariableDeclaration& parameter = *callee.parameters[i];
    const Passing passing = stage == ir::Stage::Library ? passing_of(parameter) : ray_parameters(stage)[i];
    addresses.push_back(add_passed(shader, parameter, passing, entry));
  }
  return addresses;
}

}  // namespace

bool has_linkable_signature(const LanguageOptions& options, const FunctionDeclaration& function) {
  return !find_unlinkable(options, function) &&
         std::ranges::none_of(function.parameters, [](const VariableDeclaration* parameter) {
           return parameter->modifiers.has(Modifier::GroupShared);
         });
}

void lower_passing_entry(Shader& shader, const Root& root) {
  ir::Module& module = shader.module;
  const FunctionDeclaration& callee = *root.function;
  root.stage == ir::Stage::Library ? check_linked_signature(shader, callee) : check_ray_signature(shader, callee);

  const auto entry = static_cast<uint32_t>(module.entry_points.size());
  const std::string_view name = module.arena.copy_text(root.name);
  shader.instances.add({});
  const ir::FunctionId id = module.functions.add(
      {.name = name, .loc = callee.loc, .is_noinline = std::ranges::count(shader.outlined, &callee) != 0});
  module.entry_points.push_back({.name = name, .stage = root.stage, .loc = callee.loc, .function = id});
  if (shader.options.is_kernel) {
    module.entry_points.back().stage = ir::Stage::Compute;
    module.entry_points.back().settings.threads = {1, 1, 1};
  }

  Function function(shader);
  function.locate(callee.loc);
  const ValueList addresses = shader.options.is_kernel ? open_call_buffer(function, root)
                                                       : add_passed_signature(shader, callee, root.stage, entry);
  const bool returns = !callee.type->is(TypeKind::Void);
  SmallVector<Place, 8> arguments;
  const ValueId* next = addresses.data() + (returns ? 1 : 0);
  if (callee.receiver) arguments.push_back(pointer_place(callee.receiver->type, *next++));
  for (const VariableDeclaration* parameter : callee.parameters)
    arguments.push_back(pointer_place(parameter->type->plain, *next++));
  if (!root.is_internal) initialize_statics(function);  // Otherwise it shares those of its caller.
  const ValueId given = call(function, callee, arguments);
  if (returns) function.builder.store(addresses[0], given);
  module.functions[id].code = function.builder.finish(ir::kVoid);
}

ValueId outgoing_data(Function& function, const Type* type, Passing passing) {
  check_ray_data(function.shader, type, passing, function.loc());
  ir::Module& module = function.module;
  const TypeId declared = function.types.declared(type);
  for (const ir::GlobalId id : module.globals.ids()) {
    const ir::Global& global = module.globals[id];
    if (global.passing == passing && global.type == declared && !global.entry) return module.address(id);
  }
  return add_passed(function.shader, type->structure(), passing);
}

ValueId call_external(Function& function, const FunctionDeclaration& callee, Values operands) {
  check_linked_signature(function.shader, callee);
  if (!function.frame)
    function.diagnostics.error(function.loc(), "a static's initialiser cannot call '{}', which is in another library",
                               callee.text());
  ir::Module& module = function.module;
  ir::Builder& builder = function.builder;
  ValueList passed{module.u32(static_cast<uint32_t>(module.strings.size()))};
  module.strings.push_back(module.arena.copy_text(mangle(callee, callee.text())));
  ir::GlobalId id{module.globals.size()};
  const ValueList addresses = add_passed_signature(function.shader, callee, ir::Stage::Library);
  for (; id.index < module.globals.size(); ++id.index) passed.push_back(module.address(id));

  const Values arguments = Values(addresses).last(operands.size());
  const auto is_written = [&](uint32_t i) {
    return module.globals[module.global_of(arguments[i])].passing == Passing::InOut;
  };
  for (uint32_t i = 0; i < operands.size(); ++i)
    builder.store(arguments[i], is_written(i) ? builder.load(operands[i]) : operands[i]);
  builder.emit(Op::CallExternal, ir::kVoid, passed);
  for (uint32_t i = 0; i < operands.size(); ++i) {
    if (is_written(i)) builder.store(operands[i], builder.load(arguments[i]));
  }
  return callee.type->is(TypeKind::Void) ? ValueId{} : builder.load(addresses[0]);
}

}  // namespace sheen::hlsl::lowering
