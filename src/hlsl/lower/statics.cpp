#include <utility>

#include "hlsl/builtins/objects.h"
#include "hlsl/check/context.h"
#include "hlsl/check/interface_types.h"
#include "hlsl/lower/globals.h"
#include "hlsl/lower/inline_spirv.h"
#include "hlsl/lower/mangle.h"
#include "hlsl/lower/passing.h"
#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {
namespace {

// Whether it is or holds a ray query or a hit object.
bool needs_construction(const Type* type) {
  type = type->innermost();
  if (!type->is(TypeKind::Struct) || !type->structure().has_objects)
    return is_object(type, ObjectFamily::RayQuery) || is_object(type, ObjectFamily::HitObject);
  for (const VariableDeclaration* field : type->structure().fields) {
    if (needs_construction(field->type)) return true;
  }
  return false;
}

ValueId construct_object(Function& function, const Type* type) {
  const bool is_hit = is_object(type, ObjectFamily::HitObject);
  if ((is_hit || type->query_flags != 0) && function.options.profile.minor < kLeastMinorWithReordering) {
    function.diagnostics.error(function.loc(), "'{}' needs Shader Model 6.9", describe(type));
  }
  ValueList flags;
  if (!is_hit) flags.push_back(function.module.u32(type->count));
  if (type->query_flags != 0) flags.push_back(function.module.u32(type->query_flags));
  return function.builder.emit(is_hit ? Op::HitObjectNop : Op::RayQueryAllocate, function.types.value(type), flags);
}

ir::GlobalId add_global(Function& function, const VariableDeclaration& variable, ir::Space space, TypeId type) {
  const std::string_view name = function.module.arena.copy_text(variable.text());
  const ir::GlobalId id =
      function.module.globals.add({.name = name, .space = space, .type = type, .loc = variable.loc});
  function.module.globals[id].is_persistent = function.shader.homes[variable.index].is_persistent;
  return id;
}

Place own_place(Function& function, const VariableDeclaration& variable, ir::Space space) {
  Home& home = function.shader.homes[variable.index];
  if (!home.global) home.global = add_global(function, variable, space, function.types.value(variable.type));
  return pointer_place(variable.type->plain, function.module.address(home.global));
}

Place block_place(Function& function, const VariableDeclaration& variable) {
  const Home& home = function.shader.homes[variable.index];
  ValueId pointer;
  if (home.block) pointer = contents(function, function.builder.load(function.module.address(home.block)));
  if (home.field) pointer = function.builder.access(pointer, *home.field);
  return uniform_place(function, variable, variable.type->plain, pointer);
}

ValueId first_value(Function& function, const VariableDeclaration& variable) {
  const Located located(function, variable.loc);
  Home& home = function.shader.homes[variable.index];
  if (!variable.initializer || home.is_being_initialized) return default_value(function, variable.type, Filling::Zero);
  home.is_being_initialized = true;
  const ValueId first = as_declared(function, value(function, *variable.initializer), variable.modifiers);
  home.is_being_initialized = false;
  return first;
}

void declare_specialization_constant(Function& function, const VariableDeclaration& variable, const Attribute& id) {
  const ValueId initializer = variable.initializer ? value(function, *variable.initializer) : ValueId{};
  if (!function.module.bits(initializer)) {
    function.diagnostics.fatal(
        variable.loc, "specialization constant '{}' must be a scalar with a constant default value", variable.text());
  }
  const ir::GlobalId global =
      add_global(function, variable, ir::Space::Specialization, function.types.declared(variable.type));
  function.module.globals[global].initializer = initializer;
  function.module.globals[global].specialization_id = static_cast<uint32_t>(id.integers[0]);
  function.shader.homes[variable.index].global = global;
}

// Such a static starts as zero. Whichever of the library's functions runs first gives it any other first value.
void initialize_once(Function& function, const VariableDeclaration& variable) {
  ir::Builder& builder = function.builder;
  Home& home = function.shader.homes[variable.index];
  const GlobalUsage& usage = function.shader.usage.globals[variable.index];
  if (!home.is_initialized) home.is_initialized = add_global(function, variable, ir::Space::Private, ir::kBool);
  if (!usage.is_initialized_in_place && variable.initializer) {
    const ValueId is_initialized = function.module.address(home.is_initialized);
    builder.begin_if(builder.load(is_initialized));
    builder.begin_else();
    const ValueId first = first_value(function, variable);
    if (ir::is_constant(first) && !usage.is_written) {
      home.constant = first;
    } else if (first != function.module.zero(builder.type_of(first))) {
      builder.store(is_initialized, function.module.boolean(true));
      store(function, own_place(function, variable, ir::Space::Private), first);
    }
    builder.end();
  }
  if (!home.constant) own_place(function, variable, ir::Space::Private);
}

void initialize(Function& function, const VariableDeclaration& variable) {
  ir::Module& module = function.module;
  Home& home = function.shader.homes[variable.index];
  const GlobalUsage& usage = function.shader.usage.globals[variable.index];
  const Located located(function, variable.loc);
  if (const Attribute* id = find_attribute(variable.annotations->attributes, AttributeKind::VkConstantId)) {
    if (!home.global) declare_specialization_constant(function, variable, *id);
  } else if (names_spirv_storage(variable)) {
    // Each entry point has inputs of its own.
    if (!home.global || module.globals[home.global].space == ir::Space::Input)
      home.global = add_spirv_variable(function.shader, variable);
    if (variable.initializer) store(function, global_place(function, variable), first_value(function, variable));
  } else if (variable.storage == Storage::GroupShared) {
    own_place(function, variable, ir::Space::Workgroup);
    if (links_later(function.shader.options) && !variable.modifiers.has(Modifier::Static))
      module.globals[home.global].symbol = module.arena.copy_text(mangle(variable));
  } else if (home.is_persistent) {
    initialize_once(function, variable);
  } else if (usage.is_initialized_in_place) {
    if (!home.is_initialized) home.is_initialized = add_global(function, variable, ir::Space::Private, ir::kBool);
    function.builder.store(module.address(home.is_initialized), module.boolean(false));
    store(function, own_place(function, variable, ir::Space::Private),
          default_value(function, variable.type, Filling::Zero));
  } else if (variable.storage == Storage::Static) {
    const ValueId first = first_value(function, variable);
    if (ir::is_constant(first) && !usage.is_written) {
      home.constant = first;
    } else {
      store(function, own_place(function, variable, ir::Space::Private), first);
    }
  }
  if (variable.storage == Storage::Static) {
    function.shader.debug.note(function, variable, home.global ? module.address(home.global) : home.constant);
  }
}

// The globals that are used, but for plain uniforms.
std::vector<const VariableDeclaration*> find_globals_to_initialize(const Shader& shader) {
  std::vector<const VariableDeclaration*> found;
  for (const Declaration* global : shader.program.globals) {
    const auto* variable = as<VariableDeclaration>(global);
    if (!variable || !shader.usage.globals[variable->index].is_used) continue;
    if (variable->storage != Storage::Uniform || names_spirv_storage(*variable) ||
        find_attribute(variable->annotations->attributes, AttributeKind::VkConstantId))
      found.push_back(variable);
  }
  return found;
}

}  // namespace

void initialize_statics(Function& function) {
  Shader& shader = function.shader;
  if (!shader.to_initialize) shader.to_initialize = find_globals_to_initialize(shader);
  for (const VariableDeclaration* variable : *shader.to_initialize) {
    if (shader.stage != ir::Stage::Library || !shader.homes[variable->index].is_unknown_to_exports)
      initialize(function, *variable);
  }
}

void pass_static(Function& function, const VariableDeclaration& variable) {
  const ir::GlobalId flag = function.shader.homes[variable.index].is_initialized;
  if (!flag || !function.shader.usage.globals[variable.index].is_initialized_in_place) return;
  ir::Builder& builder = function.builder;
  const ValueId is_initialized = function.module.address(flag);
  builder.begin_if(builder.load(is_initialized));
  builder.begin_else();
  builder.store(is_initialized, function.module.boolean(true));
  store(function, global_place(function, variable), first_value(function, variable));
  builder.end();
}

Place global_place(Function& function, const VariableDeclaration& variable) {
  const Home& home = function.shader.homes[variable.index];
  const Type* type = variable.type->plain;
  if (is_object(type->innermost(), ObjectFamily::Subpass) && function.shader.stage != ir::Stage::Pixel) {
    function.diagnostics.error(function.loc(), "only a pixel shader can read the input attachment '{}'",
                               variable.text());
  }
  if (home.constant) return value_place(type, home.constant);
  if (home.global) return pointer_place(type, function.module.address(home.global));
  // Either a uniform, or a static that an earlier one's initialiser names.
  if (variable.storage == Storage::Uniform) return block_place(function, variable);
  if (function.shader.usage.globals[variable.index].is_written)
    return own_place(function, variable, ir::Space::Private);
  return value_place(type, first_value(function, variable));
}

ValueId default_value(Function& function, const Type* type, Filling filling) {
  const TypeId result = function.types.value(type);
  if (!needs_construction(type)) {
    return filling == Filling::Zero ? function.module.zero(result) : function.module.undefined(result);
  }
  if (type->is(TypeKind::Object)) return construct_object(function, type);
  require_expandable(function.diagnostics, function.loc(), type);
  ValueList parts;
  if (type->is(TypeKind::Array)) {
    for (uint32_t i = 0; i < type->count; ++i) parts.push_back(default_value(function, type->element, filling));
  } else {
    for (const VariableDeclaration* field : storage_units(type->structure())) {
      parts.push_back(field->bit_width == 0 ? default_value(function, field->type, filling)
                                            : function.module.zero(function.module.types.part(result, field->index)));
    }
  }
  return function.builder.construct(result, parts);
}

}  // namespace sheen::hlsl::lowering
