#include "spirv/emit/variables.h"

#include <algorithm>
#include <iterator>

#include "spirv/binary/enumerants.h"
#include "spirv/emit/decorations.h"
#include "spirv/emit/reflection.h"

namespace sheen::spirv {
namespace {

using ir::GlobalId;
using ir::ResourceKind;
using ir::Space;
using spv::Capability;
using spv::Decoration;
using spv::StorageClass;
using enum spv::Op;

// By Qualifier.
constexpr Decoration kQualifiers[] = {Decoration::Flat,     Decoration::Centroid,       Decoration::NoPerspective,
                                      Decoration::Sample,   Decoration::Patch,          Decoration::PerVertexKHR,
                                      Decoration::Volatile, Decoration::PerPrimitiveEXT};

bool is_sampler(const ir::Types& types, const ir::Global& global) {
  return types.resource_of(types.innermost(global.type)).kind <= ResourceKind::ComparisonSampler;
}

}  // namespace

VariableWriter::VariableWriter(Context& context, Assembler& out, TypeWriter& types,
                               std::span<const DerivedResource> derived, std::span<const PayloadVariable> payloads)
    : context_(context),
      module_(context.module),
      out_(out),
      types_(types),
      derived_(derived),
      payloads_(payloads),
      variables_(module_.globals.size()) {}

void VariableWriter::begin_entry(const Varyings& varyings) {
  varyings_ = &varyings;
  interface_.clear();
}

const Variable& VariableWriter::use(GlobalId id) {
  Variable& variable = variables_[id];
  if (variable.id == 0) declare(id);
  variable.user = context_.entry_index;
  if (variable.storage == StorageClass::TaskPayloadWorkgroupEXT && !ir::is_mesh_pipeline(context_.entry.stage)) {
    context_.error("'{}' is a payload, so a {} shader cannot use it", module_.globals[id].name,
                   ir::info(context_.entry.stage).name);
  }
  const bool is_varying = variable.storage == StorageClass::Input || variable.storage == StorageClass::Output;
  const bool is_variable = module_.globals[id].space != Space::Specialization;
  if (variable.heap_array != 0 && std::ranges::count(interface_, variable.id, &Operand::bits) != 0) return variable;
  if (is_varying || (is_variable && context_.has(Environment::Vulkan11Spirv14))) interface_.push_back(variable.id);
  return variable;
}

void VariableWriter::declare(GlobalId id) {
  const ir::Global& global = module_.globals[id];
  const ir::Location user = context_.location;
  if (global.loc) context_.point_to(global.loc);
  Variable& variable = variables_[id];
  switch (global.space) {
    case Space::Input:
    case Space::MeshOutput:
    case Space::Output: declare_varying(id, variable); break;
    case Space::Resource:
      is_native_heap(id) ? view_native_heap(global, variable) : declare_resource(global, variable);
      break;
    case Space::Passed:
      global.storage_class ? declare_inline(global, variable) : declare_passed(global, variable);
      break;
    case Space::Record:
      variable.storage = global.port.is_output ? StorageClass::Private : amdx::kPayloadStorage;
      variable.id = add_variable(variable.storage, port_type(id));
      break;
    case Space::Specialization:
      variable.id = types_.specialization_constant(global);
      out_.decorate(variable.id, Decoration::SpecId, global.specialization_id);
      break;
    default: {
      if (const auto payload = std::ranges::find(payloads_, id, &PayloadVariable::global); payload != payloads_.end()) {
        declare_payload(*payload, variable);
        break;
      }
      variable.storage = global.space == Space::Workgroup ? StorageClass::Workgroup : StorageClass::Private;
      const Word type = types_.of(global.type);
      variable.id = add_variable(variable.storage, type, global.initializer ? types_.constant(global.initializer) : 0);
    }
  }
  if (!ir::is_varying(global.space) && variable.heap_array == 0) {
    out_.name(variable.id, global.name);
    for (const ir::SpirvDecoration& decoration : global.decorations) write_decoration(out_, decoration, variable.id);
  }
  context_.location = user;
}

void VariableWriter::adopt(GlobalId global, Word pointer) {
  variables_[global] = {
      .id = pointer, .storage = StorageClass::Function, .packing = Packing::Varying, .user = context_.entry_index};
}

void VariableWriter::declare_inline(const ir::Global& global, Variable& variable) {
  variable.storage = static_cast<StorageClass>(global.storage_class.value_or(0));
  variable.id = add_variable(variable.storage, types_.of(global.type));
  for (const ir::SpirvDecoration& decoration : global.decorations) {
    if (decoration.kind != Operand(Decoration::BuiltIn).bits || decoration.numbers.empty()) continue;
    const Space space = variable.storage == StorageClass::Input ? Space::Input : Space::Output;
    out_.features.require(capability_of(context_, static_cast<spv::BuiltIn>(decoration.numbers[0]), space));
  }
}

bool VariableWriter::is_native_heap(GlobalId id) const {
  const auto derived = std::ranges::find(derived_, id, &DerivedResource::global);
  return context_.options.native_heaps && derived != derived_.end() && !derived->array;
}

// SPV_EXT_descriptor_heap's heaps have no type. A view takes one to be an array of its own kind of descriptor.
void VariableWriter::view_native_heap(const ir::Global& global, Variable& variable) {
  out_.features.require(kDescriptorHeap);
  out_.features.require(Extension::UntypedPointers, "native heaps");
  const bool holds_samplers = is_sampler(module_.types, global);
  variable.storage = StorageClass::UniformConstant;
  Word& heap = native_heaps_[holds_samplers ? 1 : 0];
  if (heap == 0) {
    heap = out_.declare(kOpUntypedVariable, {out_.type(kOpTypeUntypedPointer, {variable.storage}), variable.storage});
    out_.name(heap, holds_samplers ? "sampler_heap" : "resource_heap");
    out_.decorate(heap, Decoration::BuiltIn, holds_samplers ? kSamplerHeap : kResourceHeap);
  }
  variable.id = heap;
  variable.packing = Packing::Varying;
  variable.image_type = variable.descriptor_type = types_.of(module_.types.innermost(global.type));
  const auto twin = std::ranges::find_if(variables_, [&](const Variable& other) {
    return other.heap_array != 0 && other.descriptor_type == variable.descriptor_type;
  });
  if (twin != variables_.end()) {
    variable.heap_array = twin->heap_array;
    return;
  }
  const Word stride = out_.constant(kOpConstantSizeOf, {types_.of(ir::kU32), variable.descriptor_type});
  out_.features.require(Capability::RuntimeDescriptorArray);
  variable.heap_array = out_.array_type(variable.descriptor_type, 0, 0);
  out_.decorations.add(OpDecorateId, {variable.heap_array, kArrayStrideId, stride});
}

Word VariableWriter::add_variable(StorageClass storage, Word type, Word initializer) {
  OperandList operands{types_.pointer(storage, type), storage};
  if (initializer != 0) operands.push_back(initializer);
  return out_.declare(OpVariable, operands);
}

void VariableWriter::declare_passed(const ir::Global& global, Variable& variable) {
  const bool is_payload = global.passing == ir::Passing::Payload;
  if (global.passing == ir::Passing::Attributes) {
    variable.storage = StorageClass::HitAttributeKHR;
  } else if (global.entry) {
    variable.storage = is_payload ? StorageClass::IncomingRayPayloadKHR : StorageClass::IncomingCallableDataKHR;
  } else {
    variable.storage = is_payload ? StorageClass::RayPayloadKHR : StorageClass::CallableDataKHR;
    variable.location = is_payload ? payload_count_++ : callable_data_count_++;
  }
  variable.id = add_variable(variable.storage, types_.of(global.type));
  if (variable.location) out_.decorate(variable.id, Decoration::Location, *variable.location);
}

Word VariableWriter::in_arrays(Word element, ir::TypeId id) {
  const ir::Type type = module_.types[id];
  if (type.kind != ir::TypeKind::Array) return element;
  // Vulkan's arrays of descriptors have one dimension.
  const uint32_t count = resource_count(module_.types, id);
  if (count == 0) out_.features.require(Capability::RuntimeDescriptorArray);
  return out_.array_type(element, count == 0 ? 0 : out_.u32(count), 0);
}

void VariableWriter::declare_varying(GlobalId id, Variable& variable) {
  const ir::Global& global = module_.globals[id];
  const StageVariable& stage = varyings_->variable_of(id);
  const bool is_input = global.space == Space::Input;
  variable.storage = is_input ? StorageClass::Input : StorageClass::Output;
  variable.packing = Packing::Varying;
  variable.id = add_variable(variable.storage, types_.of(global.type, Packing::Varying));

  const ir::ScalarInfo& scalar = ir::info(module_.types[module_.types.innermost(global.type)].scalar);
  out_.features.require(stage.capability);
  if (scalar.bits == 16) out_.features.require(Capability::StorageInputOutput16);
  if (stage.qualifiers.has(Qualifier::Sample)) out_.features.require(Capability::SampleRateShading);
  if (scalar.is_minimum) out_.decorate(variable.id, Decoration::RelaxedPrecision);
  for (size_t i = 0; i < std::size(kQualifiers); ++i) {
    const auto qualifier = static_cast<Qualifier>(i);
    const bool is_banned = qualifier == Qualifier::Volatile && context_.options.vulkan_memory_model;
    if (stage.qualifiers.has(qualifier) && !is_banned) out_.decorate(variable.id, kQualifiers[i]);
  }
  if (stage.builtin) out_.decorate(variable.id, Decoration::BuiltIn, *stage.builtin);
  if (!stage.source) return;

  const ir::Varying& varying = module_.globals[stage.source].varying;
  if (!is_input && context_.entry.settings.stream_count > 1) {
    out_.features.require(Capability::GeometryStreams);
    out_.decorate(variable.id, Decoration::Stream, varying.stream);
  }
  if (context_.options.reflect && !varying.is_implicit)
    decorate_string(variable.id, Decoration::UserSemantic, semantic_of(varying));
  for (const ir::SpirvDecoration& decoration : module_.globals[stage.source].decorations) {
    if (decoration.kind != Operand(Decoration::BuiltIn).bits) write_decoration(out_, decoration, variable.id);
  }
  if (stage.builtin) return;
  out_.name(variable.id, (is_input ? "in.var." : "out.var.") + semantic_of(varying));
  if (stage.is_inline) return;
  out_.decorate(variable.id, Decoration::Location, stage.location);
  if (stage.component) out_.decorate(variable.id, Decoration::Component, *stage.component);
  if (varying.vulkan_index) out_.decorate(variable.id, Decoration::Index, *varying.vulkan_index);
}

void VariableWriter::declare_payload(const PayloadVariable& payload, Variable& variable) {
  const bool is_nv = out_.features.has_nv_meshes();
  variable.storage = !is_nv                                    ? StorageClass::TaskPayloadWorkgroupEXT
                     : context_.entry.stage == ir::Stage::Mesh ? StorageClass::Input
                                                               : StorageClass::Output;
  variable.id = add_variable(variable.storage, types_.of(module_.globals[payload.global].type));
  if (!is_nv) return;
  out_.decorate(variable.id, Decoration::PerTaskNV);
  out_.decorate(variable.id, Decoration::Offset, payload.offset);
}

void VariableWriter::declare_resource(const ir::Global& global, Variable& variable) {
  const ir::TypeId handle = module_.types.innermost(global.type);
  const ir::ResourceType resource = module_.types.resource_of(handle);
  const ir::Binding& binding = global.binding;
  variable.storage = StorageClass::UniformConstant;
  if (binding.is_shader_record && !ir::is_ray_stage(context_.entry.stage))
    context_.error("'{}' is a shader record, which only a ray-tracing stage has", global.name);
  if (is_sampler(module_.types, global)) {
    if (binding.is_combined_sampler)
      context_.error("'{}' is combined with a texture, so it can sample no other", global.name);
    variable.descriptor_type = out_.type(OpTypeSampler);
  } else if (resource.kind == ResourceKind::AccelerationStructure) {
    out_.features.require(ir::is_ray_stage(context_.entry.stage) ? out_.features.ray_tracing()
                                                                 : Capability::RayQueryKHR);
    variable.descriptor_type = out_.type(OpTypeAccelerationStructureKHR);
  } else if (ir::info(resource.kind).dimensions != 0) {
    variable.packing = Packing::Varying;
    variable.image_type = variable.descriptor_type = types_.image(global);
    if (binding.is_combined_sampler) variable.descriptor_type = out_.type(OpTypeSampledImage, {variable.image_type});
  } else {
    const bool is_storage = resource.kind != ResourceKind::ConstantBuffer && context_.has(Environment::Vulkan11Spirv14);
    variable.storage = binding.is_push_constant   ? StorageClass::PushConstant
                       : binding.is_shader_record ? StorageClass::ShaderRecordBufferKHR
                       : is_storage               ? StorageClass::StorageBuffer
                                                  : StorageClass::Uniform;
    const bool is_packed_as_structured = binding.is_push_constant || binding.is_shader_record;
    variable.packing =
        packing_of(context_.options.layout, is_packed_as_structured ? ResourceKind::StructuredBuffer : resource.kind,
                   module_.types, resource.element);
    variable.descriptor_type =
        types_.block(handle, variable.packing, variable.storage, block_name(module_.types, global));
  }
  variable.id = add_variable(variable.storage, in_arrays(variable.descriptor_type, global.type));

  if (binding.is_coherent && !context_.options.vulkan_memory_model) out_.decorate(variable.id, Decoration::Coherent);
  if (binding.input_attachment) out_.decorate(variable.id, Decoration::InputAttachmentIndex, *binding.input_attachment);
  if (variable.image_type != 0 && resource.element && ir::info(module_.types[resource.element].scalar).is_minimum) {
    out_.decorate(variable.id, Decoration::RelaxedPrecision);
  }
  if (const std::string type = context_.options.reflect ? user_type(module_.types, global) : ""; !type.empty()) {
    out_.features.require(Extension::UserType, "-fspv-reflect");
    decorate_string(variable.id, Decoration::UserTypeGOOGLE, type);
  }
}

Word VariableWriter::counter_of(GlobalId buffer) {
  Variable& variable = variables_[buffer];
  if (variable.counter == 0) declare_counter(buffer);
  const bool is_new = std::exchange(variable.counter_user, context_.entry_index) != context_.entry_index;
  if (is_new && context_.has(Environment::Vulkan11Spirv14)) interface_.push_back(variable.counter);
  return variable.counter;
}

void VariableWriter::declare_counter(GlobalId buffer) {
  const ir::Global& global = module_.globals[buffer];
  const StorageClass storage =
      context_.has(Environment::Vulkan11Spirv14) ? StorageClass::StorageBuffer : StorageClass::Uniform;
  const Word id = add_variable(storage, in_arrays(types_.counter_block(storage), global.type));
  out_.name(id, format("counter.var.{}", global.name));
  if (global.binding.is_coherent && !context_.options.vulkan_memory_model) out_.decorate(id, Decoration::Coherent);
  if (context_.options.reflect) {
    out_.features.require(Extension::HlslFunctionality, "-fspv-reflect");
    out_.decorations.add(OpDecorateId, {of(buffer).id, Decoration::CounterBuffer, id});
  }
  counted_.push_back(buffer);
  variables_[buffer].counter = id;
}

void VariableWriter::decorate_string(Word id, Decoration decoration, std::string_view text) {
  out_.features.require(Extension::HlslFunctionality, "-fspv-reflect");
  out_.decorations.add(OpDecorateString, {id, decoration}, text);
}

void VariableWriter::declare_unused() {
  if (context_.entry.stage == ir::Stage::Node) declare_ports();
  // The next stage may read any output, and an input can make a pixel shader run for each sample.
  for (const StageVariable& variable : varyings_->variables()) {
    const bool matters = ir::is_output(module_.globals[variable.global].space) ||
                         (variable.builtin == spv::BuiltIn::SampleId && !variable.is_inline) ||
                         variable.qualifiers.has(Qualifier::Sample);
    if (matters || (variable.source && context_.options.preserve_interface)) of(variable.global);
  }
  if (!context_.options.preserve_bindings) return;
  for (const GlobalId id : module_.globals.ids()) {
    const ir::Global& global = module_.globals[id];
    if (!needs_descriptor(global) || std::ranges::find(derived_, id, &DerivedResource::array) != derived_.end())
      continue;
    if (!global.binding.is_combined_sampler || !is_sampler(module_.types, global)) of(id);
    if (always_has_counter(module_, id)) counter_of(id);
  }
}

void VariableWriter::bind(GlobalId id, const ResourceBinding& binding) {
  const auto decorate = [&](Word variable, Descriptor descriptor) {
    if (variable == 0) return;
    out_.decorate(variable, Decoration::DescriptorSet, descriptor.set);
    out_.decorate(variable, Decoration::Binding, descriptor.binding);
  };
  decorate(variables_[id].id, binding.resource);
  if (binding.counter) decorate(variables_[id].counter, *binding.counter);
}

void VariableWriter::check_combined_samplers(const Table<GlobalId, ResourceBinding>& bindings) const {
  for (const GlobalId id : module_.globals.ids()) {
    const ir::Global& global = module_.globals[id];
    if (!global.binding.is_combined_sampler || global.binding.has_own_sampler) continue;
    bool has_partner = false;
    for (const GlobalId other : module_.globals.ids()) {
      has_partner |= module_.globals[other].binding.is_combined_sampler &&
                     bindings[other].resource == bindings[id].resource &&
                     is_sampler(module_.types, module_.globals[other]) != is_sampler(module_.types, global);
    }
    if (has_partner) continue;
    context_.diagnostics.error(
        global.loc, "vk::combinedImageSampler needs a texture and a sampler at one binding, but '{}' is alone",
        global.name);
  }
}

OperandList VariableWriter::end_entry() {
  declare_unused();
  return interface_;
}

void VariableWriter::bind_resources() {
  const Table<GlobalId, ResourceBinding> bindings = assign_bindings(context_, derived_, counted_);
  for (const GlobalId id : module_.globals.ids()) {
    if (needs_descriptor(module_.globals[id]) && variables_[id].heap_array == 0) bind(id, bindings[id]);
  }
  check_combined_samplers(bindings);
}

}  // namespace sheen::spirv
