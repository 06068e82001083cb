// What a node shader's attributes say, for the checker and for lowering.
#pragma once

#include "hlsl/syntax/declarations.h"
#include "ir/nodes.h"

namespace sheen::hlsl {

// Unlike other semantics, it is known only in this letter case.
inline constexpr std::string_view kDispatchGridSemantic = "SV_DispatchGrid";

inline ir::Launch launch_named(std::string_view name) {
  for (const ir::Launch launch : {ir::Launch::Broadcasting, ir::Launch::Coalescing, ir::Launch::Thread}) {
    if (name == ir::kLaunchNames[static_cast<size_t>(launch)]) return launch;
  }
  return ir::Launch::None;
}

inline ir::Launch launch_of(const FunctionDeclaration& node) {
  const Attribute* attribute = find_attribute(node.annotations->attributes, AttributeKind::NodeLaunch);
  return attribute ? launch_named(attribute->text) : ir::Launch::Broadcasting;
}

}  // namespace sheen::hlsl
