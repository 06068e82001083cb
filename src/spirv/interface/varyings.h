// Vulkan's input and output variables, and how the source's varyings lie in them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/flags.h"
#include "ir/module.h"
#include "spirv/binary/features.h"
#include "spirv/context.h"
#include "spirv/interface/builtins.h"

namespace sheen::spirv {

enum class Qualifier : uint8_t { Flat, Centroid, NoPerspective, Sample, Patch, PerVertex, Volatile, PerPrimitive };

struct StageVariable {
  ir::GlobalId global;  // Has the type that Vulkan wants.
  ir::GlobalId source;  // The first varying that lies in it. None if only an operation reads it.
  std::optional<spv::BuiltIn> builtin;
  spv::Capability capability = spv::Capability::Shader;
  Flags<Qualifier, uint8_t> qualifiers;
  uint32_t location = 0;
  std::optional<uint32_t> component;
  bool is_inline = false;  // A decoration in the source makes it a built-in, or gives its location.
};

// A varying has its variable's shape or, in a built-in, is a run of its scalars.
struct VaryingPlace {
  uint32_t variable = 0;
  uint32_t first_scalar = 0;
};

class Varyings {
 public:
  // Adds a global to the module for each variable whose type is not its varying's.
  Varyings(Context& context, const Features& features);

  std::span<const StageVariable> variables() const { return variables_; }
  // These take the source's varyings, and the variables' globals too.
  const StageVariable& variable_of(ir::GlobalId global) const { return variables_[places_.at(global).variable]; }
  uint32_t first_scalar(ir::GlobalId global) const { return places_.at(global).first_scalar; }
  bool declares(ir::SystemValue value) const;

  // The global of a scalar input that an operation reads.
  ir::GlobalId builtin_input(spv::BuiltIn builtin, ir::TypeId type, spv::Capability capability);
  // Likewise, of a u32 that one writes.
  ir::GlobalId builtin_output(spv::BuiltIn builtin);

 private:
  bool can_have_location(const ir::Global& global) const;
  void add_located(ir::GlobalId id, bool reads_vertices);
  void add_builtin(ir::GlobalId id, const BuiltInRow& row);
  bool add_inline(ir::GlobalId id);
  void place_distances();
  uint32_t add(StageVariable variable, ir::Space space, ir::TypeId type);
  std::optional<uint32_t> find(spv::BuiltIn builtin, ir::Space space) const;
  Flags<Qualifier, uint8_t> qualifiers_of(const ir::Global& global) const;

  Context& context_;
  ir::Module& module_;
  const Features& features_;
  std::vector<StageVariable> variables_;
  std::vector<ir::GlobalId> distances_;  // Clip and cull.
  ir::GlobalMap<VaryingPlace> places_;
};

// The semantic and its index, as reflection shows them.
std::string semantic_of(const ir::Varying& varying);
// A varying's type for one vertex.
ir::TypeId vertex_type(const ir::Types& types, const ir::Global& varying);
uint32_t scalar_count(const ir::Types& types, ir::TypeId type);

// Gives a location to each variable of one direction that is not a built-in.
void assign_locations(const Context& context, ir::Space space, std::span<StageVariable> variables);

}  // namespace sheen::spirv
