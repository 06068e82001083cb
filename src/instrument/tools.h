// What the passes of this folder share.
#pragma once

#include <string_view>

#include "ir/builder.h"
#include "ir/module.h"
#include "ir/rewriter.h"
#include "ir/tools_space.h"

namespace sheen::instrument {

using ir::kToolsSpace;

// The constant buffer or writable buffer at register 0 of kToolsSpace, which is added unless it is there. The DXIL
// writer gives it a root descriptor. For Vulkan it is in the set after the shader's last, at binding 0 if it is
// writable and otherwise at 1.
ir::GlobalId tools_resource(ir::Module& module, std::string_view name, const ir::ResourceType& type);

// A pointer, taken apart.
struct PointerPath {
  ir::GlobalId global;    // None if it leads into something else.
  ir::ValueList indices;  // The outermost first.
};

PointerPath path_of(const ir::Module& module, const ir::Code& code, ir::ValueId pointer);

// Copies a function through a builder. `rewrite(builder, copies, id, instruction)` is as in Rewriter::copy_all.
template <class Rewrite>
void rewrite_function(ir::Module& module, ir::Function& function, Rewrite rewrite) {
  if (function.code.size() == 0) return;
  ir::Builder builder(module, function.code.size());
  ir::Rewriter copies(builder, function.code);
  copies.copy_all([&](ir::ValueId id, const ir::Instruction& it) { return rewrite(builder, copies, id, it); });
  function.code = builder.finish(function.result);
}

}  // namespace sheen::instrument
