#include <algorithm>
#include <array>
#include <string>

#include "base/limits.h"
#include "hlsl/builtins/objects.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/lower/globals.h"
#include "hlsl/lower/inline_spirv.h"
#include "hlsl/lower/mangle.h"
#include "hlsl/lower/passing.h"
#include "hlsl/lower/shader.h"
#include "hlsl/syntax/scope.h"

namespace sheen::hlsl::lowering {
namespace {

constexpr std::string_view kRegisterClasses = "btus";

using Variables = std::vector<const VariableDeclaration*>;

bool is_resource_or_array(const Type* type) { return type->innermost()->is(TypeKind::Object); }

// Whether an application could supply it, as it cannot a ray query, a patch or a stream.
bool is_bindable(const Type* type) {
  if (!has_objects(type)) return true;
  type = type->innermost();
  if (type->is(TypeKind::Object)) {
    return info(type->object).is_resource() && (!is_object(type, ObjectFamily::Block) || is_bindable(type->element));
  }
  return std::ranges::all_of(type->structure().fields,
                             [](const VariableDeclaration* field) { return is_bindable(field->type); });
}

bool holds_numbers(const Type* type) {
  type = type->innermost();
  if (!type->is(TypeKind::Struct)) return !type->is(TypeKind::Object);
  return std::ranges::any_of(type->structure().fields,
                             [](const VariableDeclaration* field) { return holds_numbers(field->type); });
}

// Whether this part of a uniform is one global. DXC splits arrays of resources only for DXIL.
bool is_one_resource(const LanguageOptions& options, const Type* type) {
  return type->is(TypeKind::Object) || (is_resource_or_array(type) && (options.is_vulkan || type->count == 0));
}

char register_class(const Type* resource) {
  const ObjectInfo& object = info(resource->innermost()->object);
  if (object.family == ObjectFamily::Sampler) return 's';
  if (object.resource == ir::ResourceKind::ConstantBuffer) return 'b';
  return object.is_writable() ? 'u' : 't';
}

uint32_t descriptor_count(const Type* type) {
  return type->is(TypeKind::Array) ? type->count * descriptor_count(type->element) : 1;
}

ir::Binding binding_of(Shader& shader, const Annotations& annotations, Modifiers modifiers) {
  ir::Binding binding{.is_coherent = modifiers.has(Modifier::GloballyCoherent),
                      .is_reorder_coherent = modifiers.has(Modifier::ReorderCoherent)};
  if (annotations.binding) {
    binding.register_class = annotations.binding->letter;
    binding.register_index = annotations.binding->index;
    binding.register_space = annotations.binding->space;
  }
  for (const Attribute& attribute : annotations.attributes) {
    const auto first = static_cast<uint32_t>(attribute.integers[0]);
    switch (attribute.kind) {
      case AttributeKind::VkBinding:
        binding.vulkan_binding = first;
        if (attribute.count > 1) binding.vulkan_set = static_cast<uint32_t>(attribute.integers[1]);
        break;
      case AttributeKind::VkCounterBinding: binding.vulkan_counter_binding = first; break;
      case AttributeKind::VkPushConstant: binding.is_push_constant = true; break;
      case AttributeKind::VkShaderRecord:
      case AttributeKind::VkShaderRecordNv: binding.is_shader_record = true; break;
      case AttributeKind::VkInputAttachmentIndex: binding.input_attachment = first; break;
      case AttributeKind::VkImageFormat: binding.image_format = shader.module.arena.copy_text(attribute.text); break;
      case AttributeKind::VkCombinedImageSampler: binding.is_combined_sampler = true; break;
      default: break;
    }
  }
  return binding;
}

ir::Binding with_own_sampler(ir::Binding binding, const Type* resources) {
  binding.has_own_sampler = info(resources->innermost()->object).has_own_sampler;
  binding.is_combined_sampler |= binding.has_own_sampler;
  return binding;
}

// A variable that has resources inside it.
struct Enclosure {
  const VariableDeclaration& variable;
  const Annotations& annotations;
  std::array<uint32_t, kRegisterClasses.size()> counts{};  // Of the descriptors so far.
};

class Uniforms {
 public:
  explicit Uniforms(Shader& shader) : shader_(shader) {
    for (const Declaration* global : shader.program.globals) {
      const auto* variable = as<VariableDeclaration>(global);
      if (!variable || variable->storage != Storage::Uniform) continue;
      if (!is_bindable(variable->type)) {
        shader.diagnostics.fatal(variable->loc, "an application cannot supply '{}', so it must be static",
                                 variable->text());
      }
      if (!variable->buffer && is_block_member(*variable)) loose_.push_back(variable);
      if (variable->buffer) buffered_.push_back(variable);
    }
    // Only nested buffers mix their members.
    if (!std::ranges::is_sorted(buffered_, {}, buffer_index)) std::ranges::stable_sort(buffered_, {}, buffer_index);
  }

  // `$Globals` is first; resources inside structs and cbuffers follow the rest, and texture buffers are last.
  void declare_for_dxil() {
    declare_loose_block();
    for (const Declaration* global : shader_.program.globals) {
      if (!is_texture_buffer(*global)) declare(*global);
    }
    for (const VariableDeclaration* variable : loose_) declare_inner_resources(*variable);
    for (const Declaration* global : shader_.program.globals) {
      const auto* variable = as<VariableDeclaration>(global);
      if (variable && (variable->buffer || !is_block_member(*variable))) declare_inner_resources(*variable);
    }
    for (const Declaration* global : shader_.program.globals) {
      if (is_texture_buffer(*global)) declare(*global);
    }
  }

  // `$Globals` stands where its first member does, and a cbuffer after the resources that it encloses.
  void declare_for_vulkan() {
    for (const Declaration* global : shader_.program.globals) {
      if (!loose_.empty() && global == loose_[0]) declare_loose_block();
      const auto* variable = as<VariableDeclaration>(global);
      if (variable && variable->buffer) continue;
      if (variable) declare_inner_resources(*variable);
      declare(*global);
    }
  }

 private:
  static const Attribute* attribute(const VariableDeclaration& variable, AttributeKind kind) {
    return find_attribute(variable.annotations->attributes, kind);
  }

  static uint32_t buffer_index(const VariableDeclaration* member) { return member->buffer->index; }

  static bool is_texture_buffer(const Declaration& global) {
    if (const auto* buffer = as<BufferDeclaration>(&global)) return buffer->is_texture_buffer;
    const Type* type = global.type->innermost();
    return type->is(TypeKind::Object) && type->object == ObjectKind::TextureBuffer;
  }

  bool is_block_member(const VariableDeclaration& variable) const {
    if (variable.storage != Storage::Uniform || is_resource_or_array(variable.type)) return false;
    if (!shader_.options.is_vulkan) return true;
    if (names_spirv_storage(variable)) return false;
    return !attribute(variable, AttributeKind::VkConstantId) && !attribute(variable, AttributeKind::VkPushConstant) &&
           (!has_objects(variable.type) || holds_numbers(variable.type));
  }

  bool is_used(uint32_t global) const {
    return shader_.options.keeps_unused_resources || shader_.usage.globals[global].is_used;
  }

  ir::GlobalId add(std::string_view name, TypeId type, SourceLoc loc, const ir::Binding& binding) {
    if (++resource_count_ > limits::kResources)
      shader_.diagnostics.fatal(loc, "the source declares more than {} resources", limits::kResources);
    return module_.globals.add({.name = module_.arena.copy_text(name),
                                .space = ir::Space::Resource,
                                .type = type,
                                .loc = loc,
                                .binding = binding});
  }

  void declare(const Declaration& global) {
    if (const auto* buffer = as<BufferDeclaration>(&global)) return declare_buffer(*buffer);
    const auto& variable = cast<VariableDeclaration>(global);
    if (variable.storage != Storage::Uniform || variable.buffer) return;
    if (const ir::GlobalId id = add_spirv_variable(shader_, variable)) {
      module_.globals[id].binding = binding_of(shader_, *variable.annotations, variable.modifiers);
      shader_.homes[variable.index].global = id;
      return;
    }
    const bool is_resource = is_resource_or_array(variable.type);
    if (!is_resource && !attribute(variable, AttributeKind::VkPushConstant)) return;

    TypeMap& types = shader_.types;
    const ir::Binding binding = binding_of(shader_, *variable.annotations, variable.modifiers);
    Home& home = shader_.homes[variable.index];
    if (is_resource) {
      if (shader_.types.ignores_orientation(variable.type->innermost())) {
        shader_.diagnostics.warning(
            Warning::IgnoredOrientation, variable.loc,
            "as in DXC, the matrices of '{}' keep the default orientation unless they are in a struct",
            variable.text());
      }
      const TypeId type =
          is_used(variable.index) ? types.declared(variable.type) : types.without_contents(variable.type);
      home.global = add(variable.text(), type, variable.loc, with_own_sampler(binding, variable.type));
      if (links_later(shader_.options) && !is_object(variable.type->innermost(), ObjectFamily::Block))
        module_.globals[home.global].symbol = module_.arena.copy_text(mangle(variable));
    } else {
      const TypeId type =
          module_.types.resource({.kind = ir::ResourceKind::ConstantBuffer, .element = types.declared(variable.type)});
      home.block = add(variable.text(), type, variable.loc, binding);
    }
  }

  void declare_buffer(const BufferDeclaration& buffer) {
    Variables members;
    const auto first = std::ranges::lower_bound(buffered_, buffer.index, {}, buffer_index);
    const auto last = std::ranges::upper_bound(buffered_, buffer.index, {}, buffer_index);
    for (const VariableDeclaration* variable : std::span(first, last)) {
      if (shader_.options.is_vulkan) declare_inner_resources(*variable);
      if (is_block_member(*variable)) members.push_back(variable);
    }
    const ir::ResourceKind kind =
        buffer.is_texture_buffer ? ir::ResourceKind::TextureBuffer : ir::ResourceKind::ConstantBuffer;
    declare_block(buffer.text(), buffer.loc, kind, binding_of(shader_, *buffer.annotations, {}), members);
  }

  void declare_loose_block() {
    ir::Binding binding;
    if (!shader_.options.is_vulkan) binding.register_space = 0;  // Whatever -auto-binding-space says.
    if (!loose_.empty()) declare_block("$Globals", loose_[0]->loc, ir::ResourceKind::ConstantBuffer, binding, loose_);
  }

  void declare_block(std::string_view name, SourceLoc loc, ir::ResourceKind kind, ir::Binding binding,
                     const Variables& members) {
    if (members.empty() && shader_.options.is_vulkan) return;
    // A back end checks explicit offsets even where nothing reads them.
    const bool needs_fields = std::ranges::any_of(members, [&](const VariableDeclaration* member) {
      return is_used(member->index) || member->annotations != &kNoAnnotations;
    });
    TypeId contents;
    if (needs_fields) {
      const std::span<ir::Field> fields = module_.arena.make_array<ir::Field>(members.size());
      for (size_t i = 0; i < members.size(); ++i) fields[i] = block_field(*members[i]);
      contents = module_.types.add_struct({module_.arena.copy_text(name), fields});
    } else {
      contents = shader_.types.empty_struct();
    }
    binding.is_block = true;
    const ir::GlobalId block = add(name, module_.types.resource({.kind = kind, .element = contents}), loc, binding);
    for (uint32_t i = 0; i < members.size(); ++i) {
      shader_.homes[members[i]->index].block = block;
      shader_.homes[members[i]->index].field = i;
    }
  }

  ir::Field block_field(const VariableDeclaration& member) {
    ir::Field field = shader_.types.field(member);
    if (member.buffer ? member.scope != member.buffer->scope : !member.scope->is_global())
      field.name = module_.arena.copy_text(qualified_name(member));
    return field;
  }

  void declare_inner_resources(const VariableDeclaration& variable) {
    if (variable.storage != Storage::Uniform) return;
    const bool is_bound = !variable.buffer && is_resource_or_array(variable.type);
    if (is_bound && !is_object(variable.type->innermost(), ObjectFamily::Block)) return;
    const Type* type = is_bound ? variable.type->innermost()->element : variable.type;
    if (!has_objects(type)) return;
    if (is_bound && variable.type->is(TypeKind::Array)) {
      shader_.diagnostics.fatal(variable.loc, "the buffers in the array '{}' cannot hold resources", variable.text());
    }
    require_expandable(shader_.diagnostics, variable.loc, type);
    shader_.homes[variable.index].first_resource = ir::GlobalId{module_.globals.size()};
    Enclosure enclosure{variable, is_bound ? kNoAnnotations : *variable.annotations};
    declare_resources_in(enclosure, type, std::string(variable.text()), variable.modifiers);
  }

  void declare_resources_in(Enclosure& enclosure, const Type* type, const std::string& name, Modifiers modifiers) {
    if (!has_objects(type)) return;
    if (is_one_resource(shader_.options, type)) {
      add(name, shader_.types.declared(type), enclosure.variable.loc,
          with_own_sampler(next_binding(enclosure, type, modifiers), type));
    } else if (type->is(TypeKind::Array)) {
      for (uint32_t i = 0; i < type->count; ++i) {
        declare_resources_in(enclosure, type->element, format("{}.{}", name, i), modifiers);
      }
    } else {
      for (const VariableDeclaration* field : type->structure().fields) {
        declare_resources_in(enclosure, field->type, format("{}.{}", name, field_name(*field)),
                             modifiers | field->modifiers);
      }
    }
  }

  // Resources count up from the variable's register: for DXIL within each class, and for Vulkan all together.
  ir::Binding next_binding(Enclosure& enclosure, const Type* type, Modifiers modifiers) {
    ir::Binding binding = binding_of(shader_, enclosure.annotations, modifiers);
    binding.is_in_struct = !is_resource_or_array(enclosure.variable.type);
    const char letter = shader_.options.is_vulkan ? kRegisterClasses[0] : register_class(type);
    if (!shader_.options.is_vulkan && binding.register_index) {
      const Register* named = &*enclosure.annotations.binding;
      while (named && named->letter != letter) named = named->other;
      binding.register_class = named ? letter : '\0';
      binding.register_index = named ? named->index : std::nullopt;
      binding.register_space = named ? named->space : std::nullopt;
    }
    if (!shader_.options.is_vulkan && !binding.register_space) binding.register_space = 0;  // As for `$Globals`.
    uint32_t& earlier = enclosure.counts[kRegisterClasses.find(letter)];
    if (binding.register_index) *binding.register_index += earlier;
    if (binding.vulkan_binding) *binding.vulkan_binding += earlier;
    earlier += descriptor_count(type);
    return binding;
  }

  Shader& shader_;
  std::vector<const VariableDeclaration*> buffered_;  // By buffer.
  uint32_t resource_count_ = 0;
  ir::Module& module_ = shader_.module;
  Variables loose_;  // The members of `$Globals`.
};

void check_vulkan_attributes(const Shader& shader, const VariableDeclaration& variable, bool& has_push_constants) {
  const Home& home = shader.homes[variable.index];
  for (const Attribute& attribute : variable.annotations->attributes) {
    const auto require = [&](bool holds, SourceLoc loc, std::string_view pattern) {
      if (!holds) shader.diagnostics.error(loc, pattern, variable.text());
    };
    const bool is_uniform = variable.storage == Storage::Uniform;
    switch (attribute.kind) {
      case AttributeKind::VkBinding:
        require(variable.buffer || !home.field, attribute.loc,
                "'{}' is in $Globals, so it cannot have a binding of its own");
        require(!home.global || !shader.module.globals[home.global].binding.is_shader_record, attribute.loc,
                "'{}' is a shader record, so it cannot have a binding");
        require(!find_attribute(variable.annotations->attributes, AttributeKind::VkPushConstant), attribute.loc,
                "'{}' is push constants, so it cannot have a binding");
        break;
      case AttributeKind::VkPushConstant:
        require(!std::exchange(has_push_constants, true), attribute.loc, "'{}' is a second block of push constants");
        require(is_uniform && !variable.buffer &&
                    (variable.type->is(TypeKind::Struct) || is_object(variable.type, ObjectFamily::Block)),
                attribute.loc, "push constants must be a global struct, which '{}' is not");
        break;
      case AttributeKind::VkShaderRecord:
      case AttributeKind::VkShaderRecordNv:
        require(is_uniform && is_object(variable.type, ObjectFamily::Block), attribute.loc,
                "a shader record must be a cbuffer or a ConstantBuffer, which '{}' is not");
        break;
      case AttributeKind::VkConstantId:
        require(is_uniform, variable.loc, "the specialization constant '{}' cannot be static");
        require(variable.initializer != nullptr, variable.loc,
                "the specialization constant '{}' needs a default value");
        break;
      case AttributeKind::VkInputAttachmentIndex:
        require(is_uniform, variable.loc, "the input attachment '{}' cannot be static");
        break;
      default: break;
    }
  }
}

void check_vulkan_attributes(const Shader& shader) {
  bool has_push_constants = false;
  for (const Declaration* global : shader.program.globals) {
    if (const auto* variable = as<VariableDeclaration>(global))
      check_vulkan_attributes(shader, *variable, has_push_constants);
  }
}

// Follows the order of `declare_resources_in`.
ValueId assemble(Function& function, const Type* type, TypeId result, ValueId pointer, ir::GlobalId& next) {
  ir::Builder& builder = function.builder;
  if (!has_objects(type)) return pointer ? builder.load(pointer) : function.module.zero(result);
  if (is_one_resource(function.options, type)) return builder.load(function.module.address(ir::GlobalId{next.index++}));
  ValueList parts;
  const auto add_part = [&](const Type* part) {
    const bool is_loaded = pointer && !is_resource_or_array(part);
    const TypeId part_type = builder.types().part(result, parts.size());
    parts.push_back(
        assemble(function, part, part_type, is_loaded ? builder.access(pointer, parts.size()) : ValueId{}, next));
  };
  if (type->is(TypeKind::Array)) {
    for (uint32_t i = 0; i < type->count; ++i) add_part(type->element);
  } else {
    for (const VariableDeclaration* field : storage_units(type->structure())) add_part(field->type);
  }
  return builder.construct(builder.types().value_type(result), parts);
}

}  // namespace

void declare_uniforms(Shader& shader) {
  Uniforms uniforms(shader);
  if (!shader.options.is_vulkan) return uniforms.declare_for_dxil();
  uniforms.declare_for_vulkan();
  check_vulkan_attributes(shader);
}

Place uniform_place(Function& function, const VariableDeclaration& variable, const Type* type, ValueId pointer) {
  ir::GlobalId next = function.shader.homes[variable.index].first_resource;
  if (!next) return pointer_place(type, pointer);
  return value_place(type, assemble(function, type, function.types.value(type), pointer, next));
}

ValueId contents(Function& function, ValueId handle) {
  ir::Types& types = function.module.types;
  const ir::ResourceType resource = types.resource_of(function.builder.type_of(handle));
  if (resource.kind == ir::ResourceKind::ConstantBuffer || resource.kind == ir::ResourceKind::TextureBuffer) {
    return function.builder.emit(Op::Contents, types.pointer(ir::Space::Uniform, resource.element), {handle});
  }
  const ir::Space space =
      resource.access == ir::ResourceAccess::ReadOnly ? ir::Space::ReadOnlyBuffer : ir::Space::Buffer;
  return function.builder.emit(Op::Contents, types.pointer(space, types.array(resource.element, 0)), {handle});
}

}  // namespace sheen::hlsl::lowering
