// Descriptor sets and bindings, assigned as DXC assigns them: unused resources take part.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "ir/module.h"
#include "spirv/context.h"

namespace sheen::spirv {

// A resource global that the back end made: a view of a descriptor heap, or one element of a flattened array.
struct DerivedResource {
  ir::GlobalId global;
  ir::GlobalId array;  // None for a heap.
  uint32_t element = 0;
};

struct ResourceBinding {
  Descriptor resource;
  std::optional<Descriptor> counter;
};

// How many resources a global is: zero if it is unbounded.
uint32_t resource_count(const ir::Types& types, ir::TypeId type);

bool needs_descriptor(const ir::Global& global);
// Another buffer has a counter only if it is used.
bool always_has_counter(const ir::Module& module, ir::GlobalId resource);

// `counted` lists the buffers whose counters are used, in order of first use.
Table<ir::GlobalId, ResourceBinding> assign_bindings(const Context& context, std::span<const DerivedResource> derived,
                                                     std::span<const ir::GlobalId> counted);

}  // namespace sheen::spirv
