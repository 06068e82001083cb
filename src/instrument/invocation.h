// Which thread, pixel or vertex is running. Inputs are added to the shader as needed.
#pragma once

#include <array>
#include <cstdint>

#include "ir/builder.h"

namespace sheen::instrument {

using InvocationId = std::array<uint32_t, 3>;

// An entry point's function, or its patch-constant function.
struct Root {
  uint32_t entry;
  ir::FunctionId function;
  ir::Stage stage;
};
std::vector<Root> roots_of(const ir::Module& module);

// Gives a pixel shader SV_Position, unless it has it. Returns false if it needed `row` and that was taken; the input
// then goes after the others.
bool add_position(ir::Module& module, const Root& root, uint32_t row);

// The numbers that tell an invocation from others, as docs/passes.md lists them.
ir::ValueList invocation_id(ir::Builder& builder, const Root& root);
ir::ValueId is_invocation(ir::Builder& builder, const Root& root, const InvocationId& wanted);

}  // namespace sheen::instrument
