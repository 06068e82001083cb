#include "hlsl/lower/passing.h"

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
  }
}

void check_linked_signature(Shader& shader, const FunctionDeclaration& function) {
  const std::string_view role = shader.options.is_kernel ? "is called from C" : "links between libraries";
  const auto check = [&](const Type* type) {
    if (has_objects(type) || type->is(TypeKind::String) || (type->is(TypeKind::Array) && type->count == 0)) {
      shader.diagnostics.fatal(function.loc, "'{}' {}, so it can take and give only numbers, and not '{}'",
                               function.text(), role, describe(type));
    }
    require_expandable(shader.diagnostics, function.loc, type);
  };
  if (function.receiver || !function.template_arguments.empty()) {
    shader.diagnostics.fatal(function.loc, "linking to a method or a template, as '{}' is, is not supported yet",
                             function.text());
  }
  check(function.type);
  for (const VariableDeclaration* parameter : function.parameters) {
    check(parameter->type);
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

// The result, unless that is void, and then the parameters.
ValueList add_passed_signature(Shader& shader, const Root& root, uint32_t entry) {
  const FunctionDeclaration& callee = *root.function;
  ValueList addresses;
  if (!callee.type->is(TypeKind::Void)) addresses.push_back(add_passed(shader, callee, Passing::Result, entry));
  for (size_t i = 0; i < callee.parameters.size(); ++i) {
    const VariableDeclaration& parameter = *callee.parameters[i];
    const Passing passing = root.stage == ir::Stage::Library ? passing_of(parameter) : ray_parameters(root.stage)[i];
    addresses.push_back(add_passed(shader, parameter, passing, entry));
  }
  return addresses;
}

}  // namespace

void lower_passing_entry(Shader& shader, const Root& root) {
  ir::Module& module = shader.module;
  const FunctionDeclaration& callee = *root.function;
  root.stage == ir::Stage::Library ? check_linked_signature(shader, callee) : check_ray_signature(shader, callee);

  const auto entry = static_cast<uint32_t>(module.entry_points.size());
  const std::string_view name = module.arena.copy_text(root.name);
  shader.instances.add({});
  const ir::FunctionId id = module.functions.add({.name = name, .loc = callee.loc});
  module.entry_points.push_back({.name = name, .stage = root.stage, .loc = callee.loc, .function = id});
  if (shader.options.is_kernel) {
    module.entry_points.back().stage = ir::Stage::Compute;
    module.entry_points.back().settings.threads = {1, 1, 1};
  }

  Function function(shader);
  function.locate(callee.loc);
  const ValueList addresses =
      shader.options.is_kernel ? open_call_buffer(function, root) : add_passed_signature(shader, root, entry);
  const bool returns = !callee.type->is(TypeKind::Void);
  SmallVector<Place, 8> arguments;
  for (const ValueId address : Values(addresses).subspan(returns ? 1 : 0)) {
    arguments.push_back(pointer_place(callee.parameters[arguments.size()]->type->plain, address));
  }
  initialize_statics(function);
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
  const ValueId result =
      callee.type->is(TypeKind::Void) ? ValueId{} : add_passed(function.shader, callee, Passing::Result);
  if (result) passed.push_back(result);

  const uint32_t first = passed.size();
  for (uint32_t i = 0; i < operands.size(); ++i) {
    const Passing passing = passing_of(*callee.parameters[i]);
    passed.push_back(add_passed(function.shader, *callee.parameters[i], passing));
    builder.store(passed.back(), passing == Passing::In ? operands[i] : builder.load(operands[i]));
  }
  builder.emit(Op::CallExternal, ir::kVoid, passed);
  for (uint32_t i = 0; i < operands.size(); ++i) {
    if (passing_of(*callee.parameters[i]) == Passing::InOut)
      builder.store(operands[i], builder.load(passed[first + i]));
  }
  return result ? builder.load(result) : ValueId{};
}

}  // namespace sheen::hlsl::lowering
