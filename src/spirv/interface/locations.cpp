// Locations, assigned as DXC assigns them, so that the stages of the two compilers link with each other.
#include <algorithm>

#include "spirv/interface/varyings.h"

namespace sheen::spirv {
namespace {

using ir::Space;
using ir::Stage;

constexpr uint32_t kComponents = 4;

struct Footprint {
  uint32_t locations;
  uint32_t components;  // Of each location.
  uint32_t alignment;
};

Footprint footprint(const ir::Types& types, ir::TypeId id) {
  const ir::Type type = types[id];
  if (type.kind == ir::TypeKind::Spirv) return {1, kComponents, 1};
  const bool is_one_column = type.kind == ir::TypeKind::Matrix && types.columns(id) == 1;
  if (type.is_numeric() || is_one_column) {
    const uint32_t width = ir::info(type.scalar).bits == 64 ? 2 : 1;
    const uint32_t components = type.count * width;
    return {(components + kComponents - 1) / kComponents, std::min(components, kComponents), width};
  }
  Footprint each = footprint(types, type.element);
  each.locations *= type.count;
  return each;
}

class Locator {
 public:
  Locator(const Context& context, Space space) : context_(context), space_(space) {}

  void run(std::span<StageVariable> all) {
    std::vector<StageVariable*> variables;
    for (StageVariable& variable : all) {
      if (!variable.builtin && !variable.is_inline && source(variable).space == space_) variables.push_back(&variable);
    }
    const auto is_explicit = [&](const StageVariable* each) {
      return source(*each).varying.vulkan_location.has_value();
    };
    const bool has_explicit = std::ranges::any_of(variables, is_explicit);
    std::erase_if(variables, [&](StageVariable* variable) { return place_as_declared(*variable, has_explicit); });
    place_in_order(variables);
  }

 private:
  const ir::Global& source(const StageVariable& variable) const { return context_.module.globals[variable.source]; }
  Footprint footprint_of(const StageVariable& variable) const {
    return footprint(context_.module.types, vertex_type(context_.module.types, source(variable)));
  }

  bool place_as_declared(StageVariable& variable, bool must_be_explicit) {
    const ir::Global& global = source(variable);
    const ir::Varying& varying = global.varying;
    if (varying.vulkan_index) check_blend_index(global);
    if (must_be_explicit && !varying.vulkan_location) {
      context_.diagnostics.error(global.loc, "'{}' needs a vk::location, because another {} has one",
                                 semantic_of(varying), direction());
      return true;
    }
    if (!varying.vulkan_location && varying.system_value != ir::SystemValue::Target) return false;
    variable.location = varying.vulkan_location.value_or(varying.semantic_index);
    variable.component = varying.vulkan_component;
    if (const StageVariable* other = overlapped(variable)) {
      context_.diagnostics.error(global.loc, "{} location {} is already taken by '{}'", direction(),
                                 std::max(variable.location, other->location), semantic_of(source(*other).varying));
    }
    placed_.push_back(&variable);
    return true;
  }

  void check_blend_index(const ir::Global& global) const {
    if (context_.entry.stage != Stage::Pixel || space_ != Space::Output) {
      context_.diagnostics.error(global.loc, "vk::index is only for the outputs of a pixel shader");
    } else if (global.varying.vulkan_location != 0U || global.varying.vulkan_index > 1U) {
      context_.diagnostics.error(global.loc, "dual-source blending needs vk::location(0), and a vk::index of 0 or 1");
    }
  }

  void place_in_order(std::vector<StageVariable*>& variables) {
    const Stage stage = context_.entry.stage;
    const Options& options = context_.options;
    const bool is_input = space_ == Space::Input;
    const bool packs =
        options.pack_locations && !options.alphabetical_locations && stage != (is_input ? Stage::Vertex : Stage::Pixel);
    // Hull and domain shaders may declare their patch constants and control points in either order.
    if (packs) {
      std::stable_partition(variables.begin(), variables.end(),
                            [](const StageVariable* each) { return each->qualifiers.has(Qualifier::Patch); });
    } else if (options.alphabetical_locations || stage == (is_input ? Stage::Domain : Stage::Hull)) {
      std::ranges::stable_sort(variables, {},
                               [&](const StageVariable* each) { return semantic_of(source(*each).varying); });
    }
    uint32_t next = 0;
    for (StageVariable* variable : variables) {
      if (!packs || !place_beside_another(*variable, next)) {
        variable->location = next;
        while (overlapped(*variable) != nullptr) ++variable->location;
        next = variable->location + footprint_of(*variable).locations;
      }
      placed_.push_back(variable);
    }
  }

  bool place_beside_another(StageVariable& variable, uint32_t end) const {
    const ir::Types& types = context_.module.types;
    if (!types[types.innermost(source(variable).type)].is_numeric()) return false;
    const Footprint size = footprint_of(variable);
    for (variable.location = 0; variable.location + size.locations <= end; ++variable.location) {
      for (uint32_t first = size.alignment; first + size.components <= kComponents; first += size.alignment) {
        variable.component = first;
        if (overlapped(variable) == nullptr) return true;
      }
    }
    variable.component.reset();
    return false;
  }

  const StageVariable* overlapped(const StageVariable& variable) const {
    const auto meet = [](uint64_t a, uint32_t a_size, uint64_t b, uint32_t b_size) {
      return a < b + b_size && b < a + a_size;
    };
    const Footprint size = footprint_of(variable);
    for (const StageVariable* other : placed_) {
      const Footprint other_size = footprint_of(*other);
      if (meet(variable.location, size.locations, other->location, other_size.locations) &&
          meet(variable.component.value_or(0), size.components, other->component.value_or(0), other_size.components) &&
          source(variable).varying.vulkan_index.value_or(0) == source(*other).varying.vulkan_index.value_or(0)) {
        return other;
      }
    }
    return nullptr;
  }

  std::string_view direction() const { return space_ == Space::Input ? "input" : "output"; }

  const Context& context_;
  Space space_;
  std::vector<const StageVariable*> placed_;
};

}  // namespace

void assign_locations(const Context& context, Space space, std::span<StageVariable> variables) {
  Locator(context, space).run(variables);
}

}  // namespace sheen::spirv
