// The verifier's checks. Each gives what is wrong, or nothing, and relies on those before it.
#pragma once

#include <string>

#include "ir/module.h"

namespace sheen::ir::verifier {

using ResourceKinds = Flags<ResourceKind>;

inline constexpr ResourceKinds kRowKinds{ResourceKind::ConstantBuffer, ResourceKind::TextureBuffer};
inline constexpr ResourceKinds kStructuredKinds{ResourceKind::StructuredBuffer, ResourceKind::AppendBuffer,
                                                ResourceKind::ConsumeBuffer};
inline constexpr ResourceKinds kTexelKinds = [] {
  ResourceKinds kinds{ResourceKind::SubpassInput, ResourceKind::SubpassInputMS};
  for (auto i = static_cast<int>(ResourceKind::TypedBuffer); i <= static_cast<int>(ResourceKind::TextureCubeArray); ++i)
    kinds.add(static_cast<ResourceKind>(i));
  return kinds;
}();
inline constexpr uint32_t kMostStreams = 4;

std::string check_declarations(const Module& module);

// For an instruction whose operands are in scope, and whose effect is not Control.
std::string check_types(const Module& module, const Code& code, const Instruction& instruction);
// The last step of `check_types`.
std::string check_operand_values(const Module& module, const Code& code, const Instruction& instruction);

std::string check_forms(const Module& module, const Code& code, const Instruction& instruction);

}  // namespace sheen::ir::verifier
