#include "run/vulkan/features.h"

#include <spirv/unified1/spirv.hpp>

namespace sheen::run::vulkan {
namespace {

// Debian's Vulkan headers predate these two.
constexpr uint32_t kMaximalReconvergenceFeatures = 1000434000;
constexpr uint32_t kQuadControlFeatures = 1000235000;

struct Extension {
  const char* name;
  std::string_view spirv_name;  // Of the SPIR-V extension that needs it.
  uint32_t features = 0;        // The type of its feature structure.
};

// clang-format off
#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
constexpr Extension kExtensions[] = {
    {"VK_EXT_robustness2",                  "",                                    FEATURES(ROBUSTNESS_2_FEATURES_EXT)},
    {"VK_EXT_mutable_descriptor_type",      "",                                    FEATURES(MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT)},
    {"VK_KHR_deferred_host_operations",     ""},
    {"VK_KHR_acceleration_structure",       "",                                    FEATURES(ACCELERATION_STRUCTURE_FEATURES_KHR)},
    {"VK_KHR_ray_query",                    "SPV_KHR_ray_query",                   FEATURES(RAY_QUERY_FEATURES_KHR)},
    {"VK_KHR_compute_shader_derivatives",   "SPV_KHR_compute_shader_derivatives",  FEATURES(COMPUTE_SHADER_DERIVATIVES_FEATURES_NV)},
    {"VK_NV_compute_shader_derivatives",    "SPV_NV_compute_shader_derivatives",   FEATURES(COMPUTE_SHADER_DERIVATIVES_FEATURES_NV)},
    {"VK_KHR_shader_maximal_reconvergence", "SPV_KHR_maximal_reconvergence",       kMaximalReconvergenceFeatures},
    {"VK_KHR_shader_quad_control",          "SPV_KHR_quad_control",                kQuadControlFeatures},
    {"VK_KHR_shader_clock",                 "SPV_KHR_shader_clock",                FEATURES(SHADER_CLOCK_FEATURES_KHR)},
    {"VK_KHR_fragment_shader_barycentric",  "SPV_KHR_fragment_shader_barycentric", FEATURES(FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR)},
    {"VK_EXT_fragment_shader_interlock",    "SPV_EXT_fragment_shader_interlock",   FEATURES(FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT)},
    {"VK_EXT_shader_image_atomic_int64",    "SPV_EXT_shader_image_int64",          FEATURES(SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT)},
    {"VK_EXT_shader_atomic_float",          "SPV_EXT_shader_atomic_float_add",     FEATURES(SHADER_ATOMIC_FLOAT_FEATURES_EXT)},
    {"VK_EXT_shader_stencil_export",        "SPV_EXT_shader_stencil_export"},
    {"VK_EXT_shader_viewport_index_layer",  "SPV_EXT_shader_viewport_index_layer"},
    {"VK_EXT_post_depth_coverage",          "SPV_KHR_post_depth_coverage"},
    {"VK_NV_shader_subgroup_partitioned",   "SPV_NV_shader_subgroup_partitioned"},
    {"VK_GOOGLE_hlsl_functionality1",       "SPV_GOOGLE_hlsl_functionality1"},
    {"VK_GOOGLE_user_type",                 "SPV_GOOGLE_user_type"},
};
#undef FEATURES

struct Need {
  uint32_t capability;
  std::string_view name;
  bool (*is_met)(const Features&);
};

#define NEED(capability, part, feature) \
  {spv::Capability##capability, #feature, [](const Features& it) { return it.part.feature != 0; }}
#define WAVE_NEED(capability, bit) \
  {spv::CapabilityGroupNonUniform##capability, #bit, \
   [](const Features& it) { return (it.properties11.subgroupSupportedOperations & (bit)) != 0; }}
constexpr Need kNeeds[] = {
    NEED(Geometry,                        core.features, geometryShader),
    NEED(Tessellation,                    core.features, tessellationShader),
    NEED(Float64,                         core.features, shaderFloat64),
    NEED(Int64,                           core.features, shaderInt64),
    NEED(Int16,                           core.features, shaderInt16),
    NEED(ClipDistance,                    core.features, shaderClipDistance),
    NEED(CullDistance,                    core.features, shaderCullDistance),
    NEED(ImageGatherExtended,             core.features, shaderImageGatherExtended),
    NEED(SampledCubeArray,                core.features, imageCubeArray),
    NEED(SampleRateShading,               core.features, sampleRateShading),
    NEED(SparseResidency,                 core.features, shaderResourceResidency),
    NEED(MinLod,                          core.features, shaderResourceMinLod),
    NEED(StorageBuffer16BitAccess,        core11,        storageBuffer16BitAccess),
    NEED(StorageUniform16,                core11,        uniformAndStorageBuffer16BitAccess),
    NEED(StoragePushConstant16,           core11,        storagePushConstant16),
    NEED(StorageInputOutput16,            core11,        storageInputOutput16),
    NEED(DrawParameters,                  core11,        shaderDrawParameters),
    NEED(Float16,                         core12,        shaderFloat16),
    NEED(Int8,                            core12,        shaderInt8),
    NEED(Int64Atomics,                    core12,        shaderBufferInt64Atomics),
    NEED(RuntimeDescriptorArray,          core12,        runtimeDescriptorArray),
    NEED(ShaderNonUniform,                core12,        shaderStorageBufferArrayNonUniformIndexing),
    WAVE_NEED(Vote,       VK_SUBGROUP_FEATURE_VOTE_BIT),
    WAVE_NEED(Arithmetic, VK_SUBGROUP_FEATURE_ARITHMETIC_BIT),
    WAVE_NEED(Ballot,     VK_SUBGROUP_FEATURE_BALLOT_BIT),
    WAVE_NEED(Shuffle,    VK_SUBGROUP_FEATURE_SHUFFLE_BIT),
    WAVE_NEED(Quad,       VK_SUBGROUP_FEATURE_QUAD_BIT),
};
#undef NEED
#undef WAVE_NEED
// clang-format on

}  // namespace

Features::Features(VkPhysicalDevice device) {
  uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> offered(count);
  vkEnumerateDeviceExtensionProperties(device, nullptr, &count, offered.data());

  core.pNext = &core11;
  core11.pNext = &core12;
  core12.pNext = &core13;
  for (const Extension& extension : kExtensions) {
    const auto is_it = [&](const VkExtensionProperties& it) {
      return std::strcmp(it.extensionName, extension.name) == 0;
    };
    if (std::ranges::none_of(offered, is_it)) continue;
    extensions.push_back(extension.name);
    if (extension.features == 0 || std::ranges::count(switches_, extension.features, &Switches::type) != 0) continue;
    core13.pNext = &switches_.emplace_back(Switches{extension.features, core13.pNext, {}});
  }
  vkGetPhysicalDeviceFeatures2(device, &core);

  properties11.pNext = &properties13;
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &properties11};
  vkGetPhysicalDeviceProperties2(device, &all);
  properties = all.properties;
}

bool Features::has_extension(std::string_view name) const {
  return std::ranges::any_of(extensions, [&](const char* it) { return it == name; });
}

std::string_view Features::missing_for(const Module& module) const {
  for (const Extension& extension : kExtensions) {
    const bool is_needed = std::ranges::count(module.extensions, extension.spirv_name) != 0;
    if (is_needed && !has_extension(extension.name)) return extension.name;
  }
  for (const Need& need : kNeeds) {
    if (std::ranges::count(module.capabilities, need.capability) != 0 && !need.is_met(*this)) return need.name;
  }
  return {};
}

}  // namespace sheen::run::vulkan
