#pragma once

#include <cstdint>

namespace sheen::ir {

// The register space that Direct3D keeps for tools such as PIX.
inline constexpr uint32_t kToolsSpace = 0xfffffffe;

}  // namespace sheen::ir
