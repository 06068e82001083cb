#include "run/vulkan/bindings.h"

#include "run/mismatches.h"
#include "run/vulkan/storage.h"

namespace sheen::run::vulkan {
namespace {

VkDescriptorType descriptor_type(const ViewKind& view) {
  if (view.has_sampler) return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  if (view.is_texture()) return view.is_writable ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
  switch (view.kind) {
    case ir::ResourceKind::Sampler: return VK_DESCRIPTOR_TYPE_SAMPLER;
    case ir::ResourceKind::ConstantBuffer: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case ir::ResourceKind::AccelerationStructure: return VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    case ir::ResourceKind::TypedBuffer:
      return view.is_writable ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    default: return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  }
}

std::string describe(const Variable& variable) {
  return format("'{}' (binding {}, set {})", variable.name, variable.slot.index, variable.slot.space);
}

// A heap is known by the name that compilers give it.
bool is_heap(const Variable& variable) {
  return variable.count == 0 &&
         (variable.name.ends_with("ResourceDescriptorHeap") || variable.name == "SamplerDescriptorHeap");
}

class Matcher {
 public:
  Matcher(const Pipeline& pipeline, Diagnostics& diagnostics) : pipeline_(pipeline), diagnostics_(diagnostics) {}

  void add(const Variable& variable) {
    const auto old = std::ranges::find(variables_, variable.slot, &Variable::slot);
    if (old != variables_.end()) {
      if ((old->type == variable.type && old->count == variable.count) || (is_heap(*old) && is_heap(variable))) return;
      diagnostics_.fatal({}, "{} and '{}' share a binding; part them with [[vk::binding]] or -fvk-t-shift and its kin",
                         describe(*old), variable.name);
    }
    variables_.push_back(variable);
    Binding binding = is_heap(variable) ? bind_heap(variable) : bind(variable);
    if (!binding.descriptors.empty()) return bindings.push_back(std::move(binding));
    diagnostics_.error(pipeline_.resources_loc, "the pipeline binds nothing to {}", describe(variable));
    if (variable.name.starts_with("counter.var.")) diagnostics_.note({}, "a counter takes a CounterBinding");
  }

  std::vector<Binding> bindings;

 private:
  // Several resources at one binding fill its array in turn.
  Binding bind(const Variable& variable) const {
    Binding binding{variable.slot, variable.type, variable.count};
    const Sampler* partner = sampler_for(variable);
    for (const Resource& resource : pipeline_.resources) {
      const bool is_counter = resource.vulkan_counter == variable.slot;
      if (!is_counter && (resource.vulkan != variable.slot || (partner && !resource.buffer))) continue;
      check_kind(variable, resource, partner != nullptr);
      if (resource.view.holds_texels()) check_texels(resource, variable.has_floats, describe(variable), diagnostics_);
      if (variable.count == 1 && !binding.descriptors.empty()) {
        diagnostics_.fatal(resource.loc, "'{}' is bound where '{}' is", resource.name,
                           binding.descriptors[0].resource->name);
      }
      if (variable.stride != 0 && resource.view.kind == ir::ResourceKind::StructuredBuffer) {
        check_stride(resource, variable.stride, diagnostics_);
      }
      for (uint32_t i = 0; i < resource.count(); ++i) {
        binding.descriptors.push_back({count_of(binding.descriptors), variable.type, &resource, i, is_counter,
                                       partner ? partner : resource.sampler});
      }
    }
    if (binding.descriptors.empty()) return binding;
    if (binding.descriptors.size() < variable.count) {
      diagnostics_.fatal(binding.descriptors[0].resource->loc, "{} has {} elements, but only {} are bound",
                         describe(variable), variable.count, binding.descriptors.size());
    }
    if (variable.count == 0) binding.count = count_of(binding.descriptors);
    binding.descriptors.resize(binding.count);
    return binding;
  }

  // The Sampler that shares a combined variable's binding.
  const Sampler* sampler_for(const Variable& variable) const {
    if (variable.type != VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) return nullptr;
    for (const Resource& resource : pipeline_.resources) {
      if (resource.vulkan == variable.slot && resource.view.kind == ir::ResourceKind::Sampler) return resource.sampler;
    }
    return nullptr;
  }

  void check_kind(const Variable& variable, const Resource& resource, bool has_partner) const {
    const ViewKind& view = resource.view;
    const bool fits = descriptor_type(view) == (has_partner ? VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE : variable.type);
    if (fits && (!view.is_texture() || (view_type_of(view.kind) == variable.view_type && !variable.is_multisampled))) {
      return;
    }
    diagnostics_.fatal(resource.loc, "'{}' is a {}, but the shader's {} is not", resource.name, view.name,
                       describe(variable));
  }

  Binding bind_heap(const Variable& variable) const {
    const bool of_counters = variable.name.starts_with("counter.");
    Binding binding{variable.slot, variable.type, 0, true};
    for (const Resource& resource : pipeline_.resources) {
      const VkDescriptorType type = descriptor_type(resource.view);
      const bool belongs = of_counters || variable.type == VK_DESCRIPTOR_TYPE_SAMPLER
                               ? type == variable.type
                               : type != VK_DESCRIPTOR_TYPE_SAMPLER;
      if (!resource.heap_index || !belongs) continue;
      if (type != variable.type) binding.type = VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
      for (uint32_t i = 0; i < resource.count(); ++i) {
        binding.descriptors.push_back({*resource.heap_index + i, type, &resource, i, of_counters, resource.sampler});
      }
      binding.count = std::max(binding.count, *resource.heap_index + resource.count());
    }
    return binding;
  }

  const Pipeline& pipeline_;
  Diagnostics& diagnostics_;
  std::vector<Variable> variables_;
};

}  // namespace

std::vector<Binding> match_bindings(std::span<const Module> modules, const Pipeline& pipeline,
                                    Diagnostics& diagnostics) {
  Matcher matcher(pipeline, diagnostics);
  for (const Module& module : modules) {
    for (const Variable& variable : module.variables) matcher.add(variable);
    if (module.has_push_constants && pipeline.push_constants.empty()) {
      diagnostics.error(pipeline.resources_loc, "the shader has push constants, but the pipeline has no PushConstants");
    }
  }
  if (diagnostics.has_errors()) throw CompileAborted{};
  // Lavapipe misreads a heap of several types unless the bindings are in order.
  std::ranges::sort(matcher.bindings, {}, [](const Binding& it) { return it.slot.index; });
  return std::move(matcher.bindings);
}

}  // namespace sheen::run::vulkan
