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

// SPV_KHR_untyped_pointers
inline constexpr auto kOpTypeUntypedPointer = static_cast<spv::Op>(4417);
inline constexpr auto kOpUntypedVariable = static_cast<spv::Op>(4418);
inline constexpr auto kOpUntypedAccessChain = static_cast<spv::Op>(4419);

// SPV_EXT_descriptor_heap
inline constexpr auto kDescriptorHeap = static_cast<spv::Capability>(5128);
inline constexpr auto kSamplerHeap = static_cast<spv::BuiltIn>(5122);
inline constexpr auto kResourceHeap = static_cast<spv::BuiltIn>(5123);
inline constexpr auto kArrayStrideId = static_cast<spv::Decoration>(5124);
inline constexpr auto kOpUntypedImageTexelPointer = static_cast<spv::Op>(5126);
inline constexpr auto kOpConstantSizeOf = static_cast<spv::Op>(5129);

// SPV_AMDX_shader_enqueue
namespace amdx {
inline constexpr auto kShaderEnqueue = static_cast<spv::Capability>(5067);
inline constexpr auto kPayloadStorage = static_cast<spv::StorageClass>(5068);
inline constexpr auto kRecursionLevels = static_cast<spv::BuiltIn>(5021);
inline constexpr auto kCoalescing = static_cast<spv::ExecutionMode>(5069);
inline constexpr auto kMaxRecursion = static_cast<spv::ExecutionMode>(5071);
inline constexpr auto kStaticGroups = static_cast<spv::ExecutionMode>(5072);
inline constexpr auto kShaderIndex = static_cast<spv::ExecutionMode>(5073);
inline constexpr auto kMaxGroups = static_cast<spv::ExecutionMode>(5077);
inline constexpr auto kSharesInputWith = static_cast<spv::ExecutionMode>(5102);
inline constexpr auto kSharesLimitsWith = static_cast<spv::Decoration>(5019);
inline constexpr auto kMaxPayloads = static_cast<spv::Decoration>(5020);
inline constexpr auto kTrackFinishWriting = static_cast<spv::Decoration>(5078);
inline constexpr auto kNodeName = static_cast<spv::Decoration>(5091);
inline constexpr auto kBaseIndex = static_cast<spv::Decoration>(5098);
inline constexpr auto kSparseArray = static_cast<spv::Decoration>(5099);
inline constexpr auto kArraySize = static_cast<spv::Decoration>(5100);
inline constexpr auto kDispatchIndirect = static_cast<spv::Decoration>(5105);
inline constexpr auto kOpAllocate = static_cast<spv::Op>(5074);
inline constexpr auto kOpEnqueue = static_cast<spv::Op>(5075);
inline constexpr auto kOpTypePayloadArray = static_cast<spv::Op>(5076);
inline constexpr auto kOpFinishWriting = static_cast<spv::Op>(5078);
inline constexpr auto kOpLength = static_cast<spv::Op>(5090);
inline constexpr auto kOpIsValid = static_cast<spv::Op>(5101);
inline constexpr auto kOpConstantString = static_cast<spv::Op>(5103);
}  // namespace amdx

}  // namespace sheen::spirv
