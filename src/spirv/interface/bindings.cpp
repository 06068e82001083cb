#include "spirv/interface/bindings.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/taken_ranges.h"

namespace sheen::spirv {
namespace {

using ir::GlobalId;
using ir::ResourceKind;

bool is_sampler(ResourceKind kind) { return kind == ResourceKind::Sampler || kind == ResourceKind::ComparisonSampler; }

char register_class_of(const ir::ResourceType& type) {
  if (is_sampler(type.kind)) return 's';
  if (type.kind == ResourceKind::ConstantBuffer) return 'b';
  return type.access == ir::ResourceAccess::ReadOnly ? 't' : 'u';
}

// One of inline SPIR-V counts as a texture.
ir::ResourceType descriptor_type(const ir::Module& module, GlobalId id) {
  const ir::Global& global = module.globals[id];
  if (global.storage_class) return {.kind = ResourceKind::Texture2D};
  return module.types.resource_of(module.types.innermost(global.type));
}

bool is_globals_block(const ir::Global& global) { return global.binding.is_block && global.name == "$Globals"; }

// A resource or a counter that needs a descriptor.
struct Request {
  GlobalId global;
  bool is_counter = false;
  bool is_done = false;
};

class Binder {
 public:
  Binder(const Context& context, std::span<const DerivedResource> derived, std::span<const GlobalId> counted)
      : context_(context),
        options_(context.options),
        module_(context.module),
        derived_(derived),
        counted_(counted),
        bindings_(module_.globals.size()) {}

  Table<GlobalId, ResourceBinding> run() {
    list_requests();
    for (const auto& heap : {options_.resource_heap, options_.sampler_heap, options_.counter_heap}) {
      if (heap) reserve(*heap, 1);
    }
    for (Request& request : requests_) {
      const std::optional<Descriptor> named =
          options_.register_bindings.empty() ? named_in_source(request) : named_in_options(request);
      if (named) grant(request, *named);
    }
    for (Request& request : requests_) {
      if (!request.is_done) bind_automatically(request);
    }
    bind_derived();
    bind_tools();
    return std::move(bindings_);
  }

 private:
  ir::ResourceType type_of(GlobalId id) const { return descriptor_type(module_, id); }
  bool is_counted(GlobalId id) const { return std::ranges::find(counted_, id) != counted_.end(); }

  void list_requests() {
    Table<GlobalId, const DerivedResource*> origins(module_.globals.size());
    for (const DerivedResource& derived : derived_) origins[derived.global] = &derived;
    Table<GlobalId, uint8_t> has_counter(module_.globals.size());
    const auto request_counter = [&](GlobalId id) {
      if (std::exchange(has_counter[id], 1) == 0) requests_.push_back({id, true});
    };
    for (const GlobalId id : module_.globals.ids()) {
      if (!needs_descriptor(module_.globals[id]) || origins[id] || module_.globals[id].binding.is_tool) continue;
      requests_.push_back({id});
      if (always_has_counter(module_, id)) request_counter(id);
    }
    for (GlobalId id : counted_) {
      if (origins[id]) id = origins[id]->array;
      if (id) request_counter(id);
    }
  }

  uint32_t set_of(const ir::Binding& binding) const {
    return (binding.vulkan_binding ? binding.vulkan_set : binding.register_space).value_or(options_.default_set);
  }

  uint32_t shift(char register_class, uint32_t set) const {
    int32_t amount = 0;
    for (const RegisterShift& shift : options_.shifts) {
      if (shift.register_class == register_class && shift.space.value_or(set) == set) amount = shift.amount;
    }
    return static_cast<uint32_t>(amount);
  }

  std::optional<Descriptor> named_in_source(const Request& request) const {
    const ir::Binding& binding = module_.globals[request.global].binding;
    const uint32_t set = set_of(binding);
    if (const auto named = request.is_counter ? binding.vulkan_counter_binding : binding.vulkan_binding) {
      return Descriptor{*named, set};
    }
    if (request.is_counter || !binding.register_index) return std::nullopt;
    return Descriptor{*binding.register_index + shift(binding.is_combined_sampler ? 't' : binding.register_class, set),
                      set};
  }

  // -fvk-bind-register leaves nothing to choose.
  Descriptor named_in_options(const Request& request) const {
    const ir::Global& global = module_.globals[request.global];
    const ir::Binding& binding = global.binding;
    const auto fail = [&](std::string_view pattern) {
      context_.diagnostics.error(global.loc, pattern, global.name);
      return Descriptor{};
    };
    if (request.is_counter) return fail("-fvk-bind-register cannot bind the counter of '{}'");
    if (is_globals_block(global)) {
      return options_.globals ? *options_.globals : fail("-fvk-bind-register needs -fvk-bind-globals to bind '{}'");
    }
    if (!binding.register_index)
      return fail("-fvk-bind-register needs a register on every resource, and '{}' has none");
    std::optional<Descriptor> found;
    for (const RegisterBinding& row : options_.register_bindings) {
      const bool matches = row.register_class == binding.register_class && row.index == *binding.register_index &&
                           row.space == binding.register_space.value_or(options_.default_set);
      if (matches) found = row.descriptor;
    }
    return found ? *found : fail("no -fvk-bind-register names the register of '{}'");
  }

  void bind_automatically(Request& request) {
    const ir::Global& global = module_.globals[request.global];
    const bool is_placed = is_globals_block(global) && options_.globals;
    Descriptor first = is_placed ? *options_.globals : Descriptor{0, set_of(global.binding)};
    if (options_.auto_shift_bindings && !request.is_counter) {
      first.binding += shift(register_class_of(type_of(request.global)), first.set);
    }
    if (is_placed) {
      bindings_[request.global].resource = first;
    } else {
      grant(request, first_free(first, width(request.global)));
    }
  }

  void bind_derived() {
    std::optional<Descriptor> resources = options_.resource_heap;
    std::optional<Descriptor> samplers = options_.sampler_heap;
    std::optional<Descriptor> counters = options_.counter_heap;
    const auto each_heap = [&](auto visit) {
      for (const DerivedResource& derived : derived_) {
        if (!derived.array) visit(derived.global);
      }
    };
    each_heap([&](GlobalId id) {
      if (!is_sampler(type_of(id).kind)) bindings_[id].resource = heap(resources, id, "resource");
    });
    each_heap([&](GlobalId id) {
      if (is_sampler(type_of(id).kind)) bindings_[id].resource = heap(samplers, id, "sampler");
    });
    each_heap([&](GlobalId id) {
      if (is_counted(id)) bindings_[id].counter = heap(counters, id, "counter");
    });
    for (const DerivedResource& derived : derived_) {
      if (!derived.array) continue;
      ResourceBinding& binding = bindings_[derived.global] = bindings_[derived.array];
      binding.resource.binding += derived.element;
      if (binding.counter) binding.counter->binding += derived.element;
    }
  }

  // Last, in a set above all others, since options can move a shader's own resources anywhere.
  void bind_tools() {
    const auto last_set = static_cast<uint32_t>(taken_.highest() >> 32);
    const uint32_t free_set = std::max(last_set, options_.globals.value_or(Descriptor{}).set) + 1;
    for (const GlobalId id : module_.globals.ids()) {
      const ir::Binding& binding = module_.globals[id].binding;
      if (!binding.is_tool) continue;
      bindings_[id].resource = {binding.vulkan_binding.value_or(0), std::max(binding.vulkan_set.value_or(0), free_set)};
    }
  }

  Descriptor heap(std::optional<Descriptor>& descriptor, GlobalId user, std::string_view name) {
    if (descriptor) return *descriptor;
    if (!options_.register_bindings.empty()) {
      context_.diagnostics.error(module_.globals[user].loc, "-fvk-bind-register needs -fvk-bind-{}-heap too", name);
    }
    descriptor = first_free({}, 1);
    reserve(*descriptor, 1);
    return *descriptor;
  }

  uint32_t width(GlobalId id) const {
    return counts_elements_ ? std::max(resource_count(module_.types, module_.globals[id].type), 1U) : 1;
  }

  void grant(Request& request, Descriptor descriptor) {
    request.is_done = true;
    reserve(descriptor, width(request.global));
    if (request.is_counter) {
      bindings_[request.global].counter = descriptor;
    } else {
      bindings_[request.global].resource = descriptor;
    }
  }

  // Sets are laid end to end.
  static uint64_t position(Descriptor descriptor) { return uint64_t{descriptor.set} << 32 | descriptor.binding; }

  void reserve(Descriptor descriptor, uint32_t count) { taken_.take(position(descriptor), count); }

  Descriptor first_free(Descriptor from, uint32_t count) const {
    return {static_cast<uint32_t>(taken_.first_free(position(from), count)), from.set};
  }

  const Context& context_;
  const Options& options_;
  const ir::Module& module_;
  std::span<const DerivedResource> derived_;
  std::span<const GlobalId> counted_;
  // One struct of resources makes DXC number every array's elements.
  bool counts_elements_ =
      options_.flatten_resource_arrays ||
      std::ranges::any_of(module_.globals, [](const ir::Global& it) { return it.binding.is_in_struct; });
  Table<GlobalId, ResourceBinding> bindings_;
  std::vector<Request> requests_;
  TakenRanges taken_;
};

}  // namespace

uint32_t resource_count(const ir::Types& types, ir::TypeId type) {
  uint32_t count = 1;
  for (; types[type].kind == ir::TypeKind::Array; type = types[type].element) count *= types[type].count;
  return count;
}

bool needs_descriptor(const ir::Global& global) {
  if (global.storage_class) return global.storage_class == ir::spirv_number::kUniformConstantClass;
  return global.space == ir::Space::Resource && !global.binding.is_push_constant && !global.binding.is_shader_record;
}

bool always_has_counter(const ir::Module& module, GlobalId resource) {
  const ResourceKind kind = descriptor_type(module, resource).kind;
  return kind == ResourceKind::AppendBuffer || kind == ResourceKind::ConsumeBuffer;
}

Table<GlobalId, ResourceBinding> assign_bindings(const Context& context, std::span<const DerivedResource> derived,
                                                 std::span<const GlobalId> counted) {
  return Binder(context, derived, counted).run();
}

}  // namespace sheen::spirv
