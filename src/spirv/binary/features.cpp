#include "spirv/binary/features.h"

#include <algorithm>
#include <iterator>
#include <optional>

namespace sheen::spirv {
namespace {

using spv::Capability;

struct ExtensionInfo {
  Extension id;
  std::string_view name;
  std::optional<Environment> built_in_from;
};

constexpr ExtensionInfo kExtensions[] = {
#define EXTENSION(id, ...) {Extension::id, __VA_ARGS__},
#include "spirv/binary/extensions.def"
#undef EXTENSION
};
constexpr const ExtensionInfo& info(Extension extension) { return kExtensions[static_cast<size_t>(extension)]; }

// The capabilities that Vulkan 1.0 lacks.
struct Requirement {
  Capability capability;
  std::string_view purpose;
  std::optional<Extension> extension;
  Environment environment = Environment::Vulkan10;
};

constexpr std::string_view kWaves = "wave operations";
constexpr std::string_view kDerivatives = "derivatives and quad operations in a compute shader";
constexpr std::string_view kIndexing = "a varying index into an array of typed buffers or subpass inputs";
constexpr std::string_view kMeshes = "mesh and amplification shaders";
constexpr std::string_view kInterlock = "rasterizer-ordered views";

constexpr Requirement kRequirements[] = {
    {Capability::GroupNonUniform, kWaves, {}, Environment::Vulkan11},
    {Capability::GroupNonUniformVote, kWaves, {}, Environment::Vulkan11},
    {Capability::GroupNonUniformBallot, kWaves, {}, Environment::Vulkan11},
    {Capability::GroupNonUniformShuffle, kWaves, {}, Environment::Vulkan11},
    {Capability::GroupNonUniformArithmetic, kWaves, {}, Environment::Vulkan11},
    {Capability::GroupNonUniformQuad, kWaves, {}, Environment::Vulkan11},
    {Capability::GroupNonUniformPartitionedNV, "partitioned waves", Extension::NvPartitioned, Environment::Vulkan11},
    {kQuadControl, "quad control", Extension::QuadControl},
    {Capability::ComputeDerivativeGroupLinearNV, kDerivatives, Extension::ComputeDerivatives},
    {Capability::ComputeDerivativeGroupQuadsNV, kDerivatives, Extension::ComputeDerivatives},
    {Capability::StorageBuffer16BitAccess, "16-bit types in a buffer", Extension::Storage16Bit},
    {Capability::UniformAndStorageBuffer16BitAccess, "16-bit types in a constant buffer", Extension::Storage16Bit},
    {Capability::StoragePushConstant16, "16-bit push constants", Extension::Storage16Bit},
    {Capability::StorageInputOutput16, "16-bit inputs and outputs", Extension::Storage16Bit},
    {Capability::RuntimeDescriptorArray, "unbounded arrays of resources", Extension::DescriptorIndexing},
    {Capability::UniformTexelBufferArrayDynamicIndexing, kIndexing, Extension::DescriptorIndexing},
    {Capability::StorageTexelBufferArrayDynamicIndexing, kIndexing, Extension::DescriptorIndexing},
    {Capability::InputAttachmentArrayDynamicIndexing, kIndexing, Extension::DescriptorIndexing},
    {Capability::ShaderNonUniform, "NonUniformResourceIndex", Extension::DescriptorIndexing},
    {Capability::Int64ImageEXT, "64-bit texels", Extension::ImageInt64},
    {Capability::DrawParameters, "draw parameters", Extension::DrawParameters},
    {Capability::DeviceGroup, "DeviceIndex", Extension::DeviceGroup},
    {Capability::MultiView, "SV_ViewID", Extension::Multiview},
    {Capability::StencilExportEXT, "SV_StencilRef", Extension::StencilExport},
    {Capability::FragmentFullyCoveredEXT, "SV_InnerCoverage", Extension::FullyCovered},
    {Capability::FragmentBarycentricKHR, "barycentrics", Extension::Barycentrics},
    {Capability::FragmentShadingRateKHR, "SV_ShadingRate", Extension::ShadingRate},
    {Capability::ShaderViewportIndexLayerEXT, "a layer or viewport output", Extension::ViewportIndexLayer},
    {Capability::SampleMaskPostDepthCoverage, "vk::post_depth_coverage", Extension::PostDepthCoverage},
    {Capability::DemoteToHelperInvocation, "helper lanes", Extension::Demote},
    {Capability::FragmentShaderPixelInterlockEXT, kInterlock, Extension::Interlock},
    {Capability::FragmentShaderSampleInterlockEXT, kInterlock, Extension::Interlock},
    {Capability::FragmentShaderShadingRateInterlockEXT, kInterlock, Extension::Interlock},
    {Capability::MeshShadingEXT, kMeshes, Extension::MeshShader, Environment::Vulkan11Spirv14},
    {Capability::MeshShadingNV, kMeshes, Extension::NvMeshShader},
    {amdx::kShaderEnqueue, "node shaders", Extension::ShaderEnqueue, Environment::Vulkan13},
    {Capability::RayQueryKHR, "ray queries", Extension::RayQuery},
    {Capability::RayTracingKHR, "ray tracing", Extension::RayTracing, Environment::Vulkan11Spirv14},
    {Capability::RayTracingNV, "ray tracing", Extension::NvRayTracing},
    {Capability::PhysicalStorageBufferAddresses, "buffer addresses", Extension::PhysicalStorageBuffer},
    {Capability::ShaderClockKHR, "vk::ReadClock", Extension::ShaderClock},
    {kDescriptorHeap, "native heaps", Extension::DescriptorHeap, Environment::Vulkan11},
    {Capability::DenormPreserve, "-denorm", Extension::FloatControls},
    {Capability::DenormFlushToZero, "-denorm", Extension::FloatControls},
    {Capability::SignedZeroInfNanPreserve, "-Gis", Extension::FloatControls},
    {Capability::VulkanMemoryModel, "the Vulkan memory model", Extension::VulkanMemoryModel, Environment::Vulkan11},
};

const Requirement* requirement_of(Capability capability) {
  const auto* found = std::ranges::find(kRequirements, capability, &Requirement::capability);
  return found == std::end(kRequirements) ? nullptr : found;
}

// Opcodes that need one capability are neighbours.
struct OpcodeRange {
  spv::Op first;
  spv::Op last;
  Capability capability;
};

using enum spv::Op;
constexpr OpcodeRange kOpcodeRanges[] = {
    {OpImageQuerySizeLod, OpImageQuerySamples, Capability::ImageQuery},
    {OpDPdxFine, OpFwidthCoarse, Capability::DerivativeControl},
    {OpEmitStreamVertex, OpEndStreamPrimitive, Capability::GeometryStreams},
    {OpImageSparseSampleImplicitLod, OpImageSparseTexelsResident, Capability::SparseResidency},
    {OpImageSparseRead, OpImageSparseRead, Capability::SparseResidency},
    {OpGroupNonUniformElect, OpGroupNonUniformElect, Capability::GroupNonUniform},
    {OpGroupNonUniformAll, OpGroupNonUniformAllEqual, Capability::GroupNonUniformVote},
    {OpGroupNonUniformBroadcast, OpGroupNonUniformBallotFindMSB, Capability::GroupNonUniformBallot},
    {OpGroupNonUniformShuffle, OpGroupNonUniformShuffleXor, Capability::GroupNonUniformShuffle},
    {OpGroupNonUniformQuadBroadcast, OpGroupNonUniformQuadSwap, Capability::GroupNonUniformQuad},
    {OpReadClockKHR, OpReadClockKHR, Capability::ShaderClockKHR},
    {kOpQuadAll, kOpQuadAny, kQuadControl},
    {OpGroupNonUniformPartitionNV, OpGroupNonUniformPartitionNV, Capability::GroupNonUniformPartitionedNV},
    {OpDemoteToHelperInvocation, OpIsHelperInvocationEXT, Capability::DemoteToHelperInvocation},
};

// Whatever needs one of these says so, even in inline SPIR-V. To ask for one adds nothing.
constexpr Capability kInferred[] = {Capability::Int16,          Capability::Int64,
                                    Capability::Float16,        Capability::Float64,
                                    Capability::ShaderClockKHR, Capability::PhysicalStorageBufferAddresses};

}  // namespace

Features::Features(const Context& context) : context_(context) {
  for (const std::string& name : context.options.extensions) {
    bool is_known = false;
    for (const ExtensionInfo& extension : kExtensions) {
      if (extension.name != name && !(name == "KHR" && extension.name.starts_with("SPV_KHR_"))) continue;
      listed_.add(extension.id);
      is_known = true;
    }
    if (!is_known) context.diagnostics.error({}, "unknown SPIR-V extension '{}'", name);
  }
  if (context.options.vulkan_memory_model) listed_.add(Extension::VulkanMemoryModel);
  capabilities_.push_back(Capability::Shader);
  add_requested();
}

void Features::add_requested() {
  for (const std::string_view name : context_.module.extensions) {
    const auto* known = std::ranges::find(kExtensions, name, &ExtensionInfo::name);
    known != std::end(kExtensions) ? extensions_.add(known->id) : other_extensions_.push_back(name);
  }
  for (const uint32_t number : context_.module.capabilities) {
    const auto capability = static_cast<Capability>(number);
    if (std::ranges::count(kInferred, capability) == 0) require(capability);
  }
}

bool Features::has(Capability capability) const {
  return std::ranges::find(capabilities_, capability) != capabilities_.end();
}

void Features::require_for_width(spv::Op op, Word bits) {
  if (op != OpTypeInt && op != OpTypeFloat) return;
  if (bits == 8 && op == OpTypeInt) require(Capability::Int8);
  if (bits == 16) require(op == OpTypeFloat ? Capability::Float16 : Capability::Int16);
  if (bits == 64) require(op == OpTypeFloat ? Capability::Float64 : Capability::Int64);
}

bool Features::has_nv_meshes() const {
  return !is_listed(Extension::MeshShader) &&
         (is_listed(Extension::NvMeshShader) || !context_.has(Environment::Vulkan11Spirv14));
}

bool Features::is_built_in(Extension extension) const {
  const std::optional<Environment> from = info(extension).built_in_from;
  return from && context_.has(*from);
}

// NVIDIA's older extension serves as well, for those who ask for it.
Extension Features::provider(Extension extension) const {
  const bool wants_older = extension == Extension::ComputeDerivatives && is_listed(Extension::NvComputeDerivatives);
  return wants_older && !is_listed(extension) ? Extension::NvComputeDerivatives : extension;
}

void Features::check(Extension extension, std::string_view purpose) const {
  if (is_built_in(extension) || is_permitted(extension) || extensions_.has(extension)) return;
  context_.error("SPIR-V extension '{}' is required for {} but not permitted", info(extension).name, purpose);
  context_.diagnostics.note({}, "permit it with -fspv-extension={}", info(extension).name);
}

void Features::check(Capability capability) const {
  const Requirement* requirement = requirement_of(capability);
  if (requirement == nullptr) return;
  if (requirement->extension) check(provider(*requirement->extension), requirement->purpose);
  if (context_.has(requirement->environment)) return;
  const EnvironmentInfo& environment = info(requirement->environment);
  context_.error("{} is required for {} but not permitted", environment.title, requirement->purpose);
  context_.diagnostics.note({}, "permit it with -fspv-target-env={}", environment.name);
}

void Features::require(Extension extension, std::string_view purpose) {
  if (extensions_.has(extension)) return;
  check(extension, purpose);
  extensions_.add(extension);
}

void Features::require(Capability capability) {
  if (has(capability)) return;
  check(capability);
  capabilities_.push_back(capability);
  const Requirement* requirement = requirement_of(capability);
  if (requirement != nullptr && requirement->extension) extensions_.add(provider(*requirement->extension));
}

void Features::require_for(spv::Op op) {
  for (const OpcodeRange& range : kOpcodeRanges) {
    if (op < range.first) return;
    if (op <= range.last) return require(range.capability);
  }
}

void Features::write(Words& out) const {
  for (const Capability capability : capabilities_) out.add(OpCapability, {capability});
  for (const std::string_view name : other_extensions_) out.add(OpExtension, {}, name);
  for (const ExtensionInfo& extension : kExtensions) {
    if (extensions_.has(extension.id) && !is_built_in(extension.id)) out.add(OpExtension, {}, extension.name);
  }
}

}  // namespace sheen::spirv
