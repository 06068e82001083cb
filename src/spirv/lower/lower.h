// Rewrites a shader into one function, each of whose operations SPIR-V nearly has.
#pragma once

#include <vector>

#include "ir/module.h"
#include "spirv/binary/features.h"
#include "spirv/context.h"
#include "spirv/interface/bindings.h"
#include "spirv/interface/varyings.h"

namespace sheen::spirv {

// A variable that passes from an amplification shader to a mesh shader.
struct PayloadVariable {
  ir::GlobalId global;
  uint32_t offset = 0;  // NVIDIA's extension has a variable for each field.
};

// What lowering found out, or added to the interface.
struct Lowered {
  std::vector<DerivedResource> derived_resources;
  std::vector<PayloadVariable> payload;
  bool uses_derivatives = false;
  bool uses_quads = false;  // For derivatives, or for quad operations.
  bool uses_interlock = false;
};

// Replaces the code of the entry point's function. The opcode of a target operation is an Opcode, and its other
// operands are that instruction's ids.
Lowered lower(Context& context, const Features& features, Varyings& varyings);

}  // namespace sheen::spirv
