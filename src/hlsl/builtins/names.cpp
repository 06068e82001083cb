#include "hlsl/builtins/names.h"

#include "hlsl/builtins/name_index.h"
#include "hlsl/syntax/spirv_types.h"
#include "ir/interface.h"

namespace sheen::hlsl {
namespace {

using enum ScalarKind;
using Kind = BuiltinName::Kind;

constexpr ScalarName kScalarNames[] = {
    {"bool", Bool},
    {"int", Int},
    {"uint", Uint},
    {"dword", Uint},
    {"half", Half, Float16},
    {"float", Float},
    {"double", Double},
    {"min10float", Min10Float, NativeMin10Float},
    {"min16float", Min16Float, NativeMin16Float},
    {"min12int", Min12Int, NativeMin12Int},
    {"min16int", Min16Int, NativeMin16Int},
    {"min16uint", Min16Uint, NativeMin16Uint},
    {"int64_t", Int64},
    {"uint64_t", Uint64},
    {"int16_t", Int16, Int16, 2018},
    {"uint16_t", Uint16, Uint16, 2018},
    {"int32_t", Int, Int, 2018},
    {"uint32_t", Uint, Uint, 2018},
    {"float16_t", Float16, Float16, 2018},
    {"float32_t", Float, Float, 2018},
    {"float64_t", Double, Double, 2018},
    {"int8_t4_packed", PackedInt8},
    {"uint8_t4_packed", PackedUint8},
};
constexpr NameIndex kScalarIndex(kScalarNames);

constexpr BuiltinField kRayFields[] = {{"Origin", 3}, {"TMin", 1}, {"Direction", 3}, {"TMax", 1}};
constexpr BuiltinField kTriangleFields[] = {{"barycentrics", 2}};

constexpr BuiltinField text_field(std::string_view name) { return {name, 0, BuiltinField::Holds::String}; }
constexpr BuiltinField uint_field(std::string_view name) { return {name, 0, BuiltinField::Holds::Uint}; }
constexpr BuiltinField kStateFields[] = {uint_field("Flags")};
constexpr BuiltinField kSignatureFields[] = {text_field("Data")};
constexpr BuiltinField kAssociationFields[] = {text_field("Subobject"), text_field("Exports")};
constexpr BuiltinField kSizeFields[] = {uint_field("MaxPayloadSizeInBytes"), uint_field("MaxAttributeSizeInBytes")};
constexpr BuiltinField kPipelineFields[] = {uint_field("MaxTraceRecursionDepth"), uint_field("Flags")};
constexpr BuiltinField kHitGroupFields[] = {text_field("AnyHit"), text_field("ClosestHit"), text_field("Intersection")};

using Subobject = ir::SubobjectKind;
constexpr BuiltinName subobject(std::string_view name, Subobject kind, std::span<const BuiltinField> fields) {
  return {name, Kind::Subobject, {}, static_cast<uint32_t>(kind), fields};
}
constexpr BuiltinName constant(std::string_view name, uint32_t value, uint8_t least_minor = 0) {
  return {.name = name, .kind = Kind::Constant, .value = value, .least_minor = least_minor};
}
constexpr BuiltinName vulkan(std::string_view name, SpirvForm form) {
  return {name, Kind::VulkanTemplate, {}, static_cast<uint32_t>(form)};
}
constexpr BuiltinName vulkan(std::string_view name, uint32_t value) { return {name, Kind::VulkanConstant, {}, value}; }

// clang-format off
constexpr BuiltinName kNames[] = {
#define RESOURCE(name, ...) {#name, Kind::Object, ObjectKind::name},
#define COMBINED(name, ...) {#name, Kind::Object, ObjectKind::name},
#define NODE(name, ...) {#name, Kind::Object, ObjectKind::name},
#define OBJECT(id, name, ...) {name, Kind::Object, ObjectKind::id},
#include "hlsl/builtins/objects.def"
    {"sampler", Kind::Object, ObjectKind::SamplerState},
    {"ResourceDescriptorHeap", Kind::Heap, ObjectKind::ResourceHeap},
    {"SamplerDescriptorHeap", Kind::Heap, ObjectKind::SamplerHeap},
    {"vector", Kind::Vector},
    {"matrix", Kind::Matrix},
    {"string", Kind::String},
    {.name = kRayStructName, .kind = Kind::Struct, .fields = kRayFields},
    {.name = "BuiltInTriangleIntersectionAttributes", .kind = Kind::Struct, .fields = kTriangleFields},

    {"RAY_FLAG", Kind::FlagType},
    constant("RAY_FLAG_NONE", 0),
    constant("RAY_FLAG_FORCE_OPAQUE", 0x1),
    constant("RAY_FLAG_FORCE_NON_OPAQUE", 0x2),
    constant("RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH", 0x4),
    constant("RAY_FLAG_SKIP_CLOSEST_HIT_SHADER", 0x8),
    constant("RAY_FLAG_CULL_BACK_FACING_TRIANGLES", 0x10),
    constant("RAY_FLAG_CULL_FRONT_FACING_TRIANGLES", 0x20),
    constant("RAY_FLAG_CULL_OPAQUE", 0x40),
    constant("RAY_FLAG_CULL_NON_OPAQUE", 0x80),
    constant("RAY_FLAG_SKIP_TRIANGLES", 0x100),
    constant("RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200),
    constant("RAY_FLAG_FORCE_OMM_2_STATE", kForceTwoStates, 9),
    {"RAYQUERY_FLAG", Kind::FlagType},
    constant("RAYQUERY_FLAG_NONE", 0),
    constant("RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS", kAllowMicromaps, 9),
    {"COMMITTED_STATUS", Kind::FlagType},
    constant("COMMITTED_NOTHING", 0),
    constant("COMMITTED_TRIANGLE_HIT", 1),
    constant("COMMITTED_PROCEDURAL_PRIMITIVE_HIT", 2),
    {"CANDIDATE_TYPE", Kind::FlagType},
    constant("CANDIDATE_NON_OPAQUE_TRIANGLE", 0),
    constant("CANDIDATE_PROCEDURAL_PRIMITIVE", 1),
    constant("HIT_KIND_NONE", 0),
    constant("HIT_KIND_TRIANGLE_FRONT_FACE", 0xfe),
    constant("HIT_KIND_TRIANGLE_BACK_FACE", 0xff),

    constant("SAMPLER_FEEDBACK_MIN_MIP", 0),
    constant("SAMPLER_FEEDBACK_MIP_REGION_USED", 1),

    {"MEMORY_TYPE_FLAG", Kind::FlagType},
    constant("UAV_MEMORY", kUavMemory),
    constant("GROUP_SHARED_MEMORY", kGroupSharedMemory),
    constant("NODE_INPUT_MEMORY", kNodeInputMemory),
    constant("NODE_OUTPUT_MEMORY", kNodeOutputMemory),
    constant("ALL_MEMORY", kAllMemory),
    {"BARRIER_SEMANTIC_FLAG", Kind::FlagType},
    constant("GROUP_SYNC", kGroupSync),
    constant("GROUP_SCOPE", kGroupScope),
    constant("DEVICE_SCOPE", kDeviceScope),
    constant("REORDER_SCOPE", kReorderScope, 9),

    {"dx", Kind::Direct3DNamespace},

    {"vk", Kind::VulkanNamespace},
    vulkan("CrossDeviceScope", 0),
    vulkan("DeviceScope", 1),
    vulkan("WorkgroupScope", 2),
    vulkan("SubgroupScope", 3),
    vulkan("InvocationScope", 4),
    vulkan("QueueFamilyScope", 5),
    vulkan("BufferPointer", SpirvForm::BufferPointer),
    vulkan("SpirvType", SpirvForm::Sized),
    vulkan("SpirvOpaqueType", SpirvForm::Opaque),
    vulkan("ext_type", SpirvForm::Numbered),
    vulkan("ext_result_id", SpirvForm::ResultId),
    vulkan("integral_constant", SpirvForm::Constant),
    vulkan("Literal", SpirvForm::Literal),

    subobject("StateObjectConfig", Subobject::StateObjectConfig, kStateFields),
    subobject("GlobalRootSignature", Subobject::GlobalRootSignature, kSignatureFields),
    subobject("LocalRootSignature", Subobject::LocalRootSignature, kSignatureFields),
    subobject("SubobjectToExportsAssociation", Subobject::Association, kAssociationFields),
    subobject("RaytracingShaderConfig", Subobject::ShaderConfig, kSizeFields),
    subobject("RaytracingPipelineConfig", Subobject::PipelineConfig, std::span(kPipelineFields).first(1)),
    subobject("RaytracingPipelineConfig1", Subobject::PipelineConfig1, kPipelineFields),
    subobject("TriangleHitGroup", Subobject::TriangleHitGroup, std::span(kHitGroupFields).first(2)),
    subobject("ProceduralPrimitiveHitGroup", Subobject::ProceduralHitGroup, kHitGroupFields),
    constant("STATE_OBJECT_FLAGS_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITONS", 0x1),
    constant("STATE_OBJECT_FLAGS_ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS", 0x2),
    constant("STATE_OBJECT_FLAG_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITONS", 0x1),
    constant("STATE_OBJECT_FLAG_ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS", 0x2),
    constant("STATE_OBJECT_FLAG_ALLOW_STATE_OBJECT_ADDITIONS", 0x4),
    constant("RAYTRACING_PIPELINE_FLAG_NONE", 0),
    constant("RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES", 0x100),
    constant("RAYTRACING_PIPELINE_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200),
    constant("RAYTRACING_PIPELINE_FLAG_ALLOW_OPACITY_MICROMAPS", 0x400, 9),

    {"sampler1D", Kind::Obsolete},
    {"sampler2D", Kind::Obsolete},
    {"sampler3D", Kind::Obsolete},
    {"samplerCUBE", Kind::Obsolete},
    {"tex1D", Kind::Obsolete},
    {"tex2D", Kind::Obsolete},
    {"tex2Dbias", Kind::Obsolete},
    {"tex2Dgrad", Kind::Obsolete},
    {"tex2Dlod", Kind::Obsolete},
    {"tex2Dproj", Kind::Obsolete},
    {"tex3D", Kind::Obsolete},
    {"tex3Dlod", Kind::Obsolete},
    {"texCUBE", Kind::Obsolete},
    {"texCUBElod", Kind::Obsolete},
};
// clang-format on
constexpr NameIndex kNameIndex(kNames);

// Removes a last digit from 1 to 4 and gives it; otherwise gives zero.
uint32_t take_extent(std::string_view& name) {
  if (name.empty() || name.back() < '1' || name.back() > '4') return 0;
  const auto extent = static_cast<uint32_t>(name.back() - '0');
  name.remove_suffix(1);
  return extent;
}

}  // namespace

std::optional<NumericName> find_numeric_name(std::string_view name) {
  const uint32_t columns = take_extent(name);
  uint32_t rows = 0;
  if (columns != 0 && name.ends_with('x')) {
    name.remove_suffix(1);
    rows = take_extent(name);
    if (rows == 0) return std::nullopt;
  }
  const std::span<const ScalarName> found = kScalarIndex.find(name);
  if (found.empty()) return std::nullopt;
  return NumericName{found.data(), rows, columns};
}

const BuiltinName* find_builtin_name(std::string_view name) { return kNameIndex.find(name).data(); }
std::span<const BuiltinName> all_builtin_names() { return kNames; }
std::span<const ScalarName> all_scalar_names() { return kScalarNames; }

}  // namespace sheen::hlsl
