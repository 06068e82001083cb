// SPIR-V's enumerants, with those that are newer than Debian's SPIRV-Headers.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <spirv/unified1/spirv.hpp11>

namespace sheen::spirv {

// SPV_KHR_maximal_reconvergence
inline constexpr auto kMaximallyReconverges = static_cast<spv::ExecutionMode>(6023);

// SPV_KHR_quad_control
inline constexpr auto kQuadControl = static_cast<spv::Capability>(5087);
inline constexpr auto kRequireFullQuads = static_cast<spv::ExecutionMode>(5089);
inline constexpr auto kOpQuadAll = static_cast<spv::Op>(5110);
inline constexpr auto kOpQuadAny = static_cast<spv::Op>(5111);

}  // namespace sheen::spirv
