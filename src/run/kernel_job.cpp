#include "run/kernel_job.h"

#include "kernel/library/image.h"
#include "run/mismatches.h"

namespace sheen::run {
namespace {

namespace library = kernel::library;
using ir::ResourceKind;
using kernel::Descriptor;

constexpr size_t kLongestRow = size_t{1} << 21;

library::Image image_of(const Resource& resource) {
  using enum library::Encoding;
  constexpr library::Encoding kByNumber[] = {UInt, UInt, SInt, Float, Unorm, Srgb};
  const Buffer& buffer = *resource.buffer;
  const auto format = library::Format::of(kByNumber[static_cast<size_t>(buffer.format.number)], buffer.channels,
                                          8 * buffer.format.size);
  if (!resource.view.is_texture()) return {format, {static_cast<uint32_t>(buffer.size() / buffer.texel_size()), 1, 1}};
  const Extent& extent = *buffer.extent;
  return {.format = format,
          .extents = {extent.width, extent.height, extent.depth},
          .layers = extent.layers,
          .mips = extent.mips,
          .is_cube = ir::info(resource.view.kind).is_cube};
}

dxil::ResourceClass register_class(const ViewKind& view) {
  return dxil::class_of({view.kind, view.is_writable ? ir::ResourceAccess::ReadWrite : ir::ResourceAccess::ReadOnly});
}

// Raw and structured buffers are the same bytes, whichever the shader declares.
bool can_serve(const ViewKind& view, ResourceKind declared) {
  const auto family = [](ResourceKind kind) {
    if (kind == ResourceKind::ComparisonSampler) return ResourceKind::Sampler;
    return kind == ResourceKind::TextureBuffer || dxil::is_structured(kind) ? ResourceKind::RawBuffer : kind;
  };
  return family(view.kind) == family(declared);
}

std::string declared_name(const dxil::Resource& declared) {
  const bool is_writable = declared.resource_class == dxil::ResourceClass::Uav;
  return format("{}{}", is_writable ? "RW" : "", dxil::kind_info(declared.type.kind).name);
}

}  // namespace

void KernelJob::compile(const Shader& shader) {
  const Stage& stage = pipeline_.stages[0];
  if (pipeline_.draw) session_.diagnostics.fatal(stage.loc, "a draw needs --device vulkan");
  if (!stage.specializations.empty()) {
    session_.diagnostics.fatal(stage.loc, "SpecializationConstants need --device vulkan");
  }
  if (spirv::is_module(session_.read(shader.path))) {
    session_.diagnostics.fatal({}, "'{}' is SPIR-V, which needs --device vulkan", shader.path);
  }
  std::vector<std::string_view> arguments(shader.arguments.begin(), shader.arguments.end());
  arguments.insert(arguments.end(), {"--target", driver::kTargetNames[static_cast<size_t>(target())]});
  session_.absorb(driver::compile(arguments, session_.files, {.back_end = this, .probe = session_.probe}));
}

// Binding happens here, while the shader's source is at hand for messages.
driver::KernelFiles KernelJob::finish(ir::Module& module, const driver::Options& options, Diagnostics& diagnostics) {
  if (module.profile.stage != ir::Stage::Compute) diagnostics.fatal({}, "'{}' is not a compute shader", options.input);
  module_ = std::make_unique<ir::Module>(std::move(module));
  const std::span<const kernel::Binding> bindings = load(*module_, options, diagnostics);
  if (diagnostics.has_errors()) return {};
  static_samplers_ = find_static_samplers(session_.read(options.input), module_->entry_points[0], diagnostics);
  bind_all(bindings, options.dxil, diagnostics);
  return {};
}

void KernelJob::read_back() {
  for (const Resource& resource : pipeline_.resources) {
    const auto found = blobs_.find({resource.name, resource.view.kind});
    if (found == blobs_.end() || !resource.view.is_writable) continue;
    for (size_t i = 0; i < found->second.size(); ++i) {
      std::ranges::copy(library::read_texels(image_of(resource), found->second[i]),
                        resource.buffer->elements[i].begin());
    }
  }
}

void KernelJob::bind_all(std::span<const kernel::Binding> bindings, const dxil::Options& options,
                         Diagnostics& shader_diagnostics) {
  dxil::Uses uses;
  for (const kernel::Binding& binding : bindings) {
    if (binding.global) uses[binding.global].add(dxil::Use::Any);
  }
  const std::vector<dxil::Resource> registers = dxil::bind_resources(*module_, uses, options, shader_diagnostics);
  for (const kernel::Binding& binding : bindings) {
    if (!binding.global) {
      arguments_.push_back(bind_heap(binding.kind == kernel::BindingKind::SamplerHeap));
      continue;
    }
    const dxil::Resource& declared = *std::ranges::find(registers, binding.global, &dxil::Resource::global);
    std::vector<Descriptor> row = bind_registers(binding, declared, shader_diagnostics);
    arguments_.push_back(binding.kind == kernel::BindingKind::Single ? row.at(0) : keep_row(std::move(row)));
  }
}

// An array's elements that nothing covers are null descriptors. What nothing covers at all is an error.
std::vector<Descriptor> KernelJob::bind_registers(const kernel::Binding& binding, const dxil::Resource& declared,
                                                  Diagnostics& shader_diagnostics) {
  const char letter = dxil::kRegisterLetters[static_cast<size_t>(declared.resource_class)];
  const std::string what =
      format("'{}' (register {}{}, space {})", binding.name, letter, declared.first, declared.space);
  std::vector<Descriptor> row;
  std::vector<const Resource*> owners;
  for (const Resource& resource : pipeline_.resources) {
    const std::optional<Slot>& slot = resource.directx;
    if (!slot || slot->space != declared.space || register_class(resource.view) != declared.resource_class) continue;
    for (uint32_t i = 0; i < resource.count(); ++i) {
      const uint64_t index = uint64_t{slot->index} + i - declared.first;
      if (index >= declared.count) continue;
      check_fit(resource, binding, declared, what);
      place(resource, i, index, row, owners);
    }
  }
  if (declared.resource_class == dxil::ResourceClass::Sampler) add_static_samplers(declared, row);
  if (!row.empty()) return row;
  const SourceLoc loc = module_->globals[binding.global].loc;
  (loc ? shader_diagnostics : session_.diagnostics)
      .error(loc ? loc : pipeline_.resources_loc, "the pipeline binds no {} to {}", declared_name(declared), what);
  return {Descriptor{}};
}

void KernelJob::check_fit(const Resource& resource, const kernel::Binding& binding, const dxil::Resource& declared,
                          std::string_view what) {
  Diagnostics& diagnostics = session_.diagnostics;
  const ResourceKind kind = declared.type.kind;
  if (!can_serve(resource.view, kind)) {
    diagnostics.fatal(resource.loc, "'{}' is a {}, but the shader's {} is a {}", resource.name, resource.view.name,
                      what, declared_name(declared));
  }
  if (dxil::is_structured(kind)) check_stride(resource, binding.size, diagnostics);
  if (kind == ResourceKind::ConstantBuffer) check_constant_rows(resource, binding.size, diagnostics);
  if (resource.view.holds_texels()) {
    check_texels(resource, ir::info(module_->types[declared.type.element].scalar).is_float, what, diagnostics);
  }
  if (kind == ResourceKind::ComparisonSampler && resource.sampler->state.comparison == Comparison::Never) {
    diagnostics.fatal(resource.loc, "'{}' needs the Kind SamplerComparison, since the shader's {} compares",
                      resource.name, what);
  }
}

// They serve the registers that the pipeline leaves unbound.
void KernelJob::add_static_samplers(const dxil::Resource& declared, std::vector<Descriptor>& row) {
  for (StaticSampler& sampler : static_samplers_) {
    const uint64_t index = uint64_t{sampler.slot.index} - declared.first;
    if (sampler.slot.space != declared.space || index >= std::min<size_t>(declared.count, kLongestRow)) continue;
    row.resize(std::max<size_t>(row.size(), index + 1));
    if (row[index].data == nullptr) row[index] = {&sampler.state, sizeof sampler.state};
  }
}

Descriptor KernelJob::bind_heap(bool of_samplers) {
  std::vector<Descriptor> row;
  std::vector<const Resource*> owners;
  for (const Resource& resource : pipeline_.resources) {
    if (!resource.heap_index || (resource.view.kind == ResourceKind::Sampler) != of_samplers) continue;
    for (uint32_t i = 0; i < resource.count(); ++i) place(resource, i, *resource.heap_index + i, row, owners);
  }
  if (row.empty()) {
    session_.diagnostics.error(pipeline_.resources_loc, "the shader uses {}DescriptorHeap, but no {} has a HeapIndex",
                               of_samplers ? "Sampler" : "Resource", of_samplers ? "sampler" : "resource");
  }
  return keep_row(std::move(row));
}

void KernelJob::place(const Resource& resource, uint32_t element, size_t index, std::vector<Descriptor>& row,
                      std::vector<const Resource*>& owners) {
  if (index >= kLongestRow) session_.diagnostics.fatal(resource.loc, "'{}' is too far into its array", resource.name);
  row.resize(std::max(row.size(), index + 1));
  owners.resize(row.size());
  if (owners[index]) {
    session_.diagnostics.fatal(resource.loc, "'{}' is bound where '{}' is", resource.name, owners[index]->name);
  }
  owners[index] = &resource;
  row[index] = describe(resource, element);
}

Descriptor KernelJob::keep_row(std::vector<Descriptor> row) {
  std::vector<Descriptor>& kept = rows_.emplace_back(std::move(row));
  return {kept.data(), static_cast<uint32_t>(kept.size() * sizeof(Descriptor))};
}

Descriptor KernelJob::describe(const Resource& resource, uint32_t element) {
  if (resource.buffer && !resource.view.holds_texels()) {
    Bytes& bytes = resource.buffer->elements[element];
    return {bytes.data(), static_cast<uint32_t>(bytes.size()), &resource.buffer->counters[element]};
  }
  std::vector<library::Blob>& blobs = blobs_[{resource.name, resource.view.kind}];
  while (blobs.size() < resource.count()) {
    blobs.push_back(lay_out(resource, blobs.size()));
    const std::string& error = blobs.back().error;
    if (!error.empty()) session_.diagnostics.fatal(resource.loc, "cannot bind '{}': {}", resource.name, error);
  }
  return blobs[element].descriptor();
}

library::Blob KernelJob::lay_out(const Resource& resource, size_t element) const {
  if (resource.buffer) {
    const Bytes& bytes = resource.buffer->elements[element];
    const size_t whole_texels = bytes.size() - bytes.size() % resource.buffer->texel_size();
    return library::lay_out(image_of(resource), {bytes.data(), whole_texels});
  }
  if (resource.sampler) return library::lay_out(resource.sampler->state);
  library::Scene scene{.instances = resource.scene->elements[element]};
  for (const Model& model : pipeline_.models) scene.models.push_back(model.geometries);
  return library::lay_out(scene);
}

}  // namespace sheen::run
