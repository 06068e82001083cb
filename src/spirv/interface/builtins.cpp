#include "spirv/interface/builtins.h"

namespace sheen::spirv {
namespace {

using spv::BuiltIn;
using spv::Capability;
using enum ir::Scalar;
using enum ir::Stage;
using Stages = Flags<ir::Stage>;
using Sv = ir::SystemValue;

constexpr Stages kTakesVertices{Hull, Domain, Geometry};
constexpr Stages kMakesVertices{Vertex, Hull, Domain, Geometry, Mesh};
constexpr Stages kFeedsRasterizer{Vertex, Domain, Geometry, Mesh};
constexpr Stages kGroups{Compute, Mesh, Amplification, Node};
constexpr Stages kGraphics = kMakesVertices | Pixel;

// clang-format off
constexpr BuiltInRow kBuiltIns[] = {
    {Sv::Position,               BuiltIn::Position,             kTakesVertices,         kMakesVertices,   F32, 4},
    {Sv::Position,               BuiltIn::FragCoord,            Pixel,                  {},               F32, 4},
    {Sv::ClipDistance,           BuiltIn::ClipDistance,         kTakesVertices | Pixel, kMakesVertices,   F32, 0, true, Capability::ClipDistance},
    {Sv::CullDistance,           BuiltIn::CullDistance,         kTakesVertices | Pixel, kMakesVertices,   F32, 0, true, Capability::CullDistance},
    {Sv::VertexId,               BuiltIn::VertexIndex,          Vertex,                 {},               U32},
    {Sv::InstanceId,             BuiltIn::InstanceIndex,        Vertex,                 {},               U32},
    {Sv::StartVertexLocation,    BuiltIn::BaseVertex,           Vertex,                 {},               U32, 1, false, Capability::DrawParameters, "BaseVertex"},
    {Sv::StartInstanceLocation,  BuiltIn::BaseInstance,         Vertex,                 {},               U32, 1, false, Capability::DrawParameters, "BaseInstance"},
    {Sv::PrimitiveId,            BuiltIn::PrimitiveId,          kTakesVertices,         {Geometry, Mesh}, U32},
    {Sv::PrimitiveId,            BuiltIn::PrimitiveId,          Pixel,                  {},               U32, 1, false, Capability::Geometry},
    {Sv::RenderTargetArrayIndex, BuiltIn::Layer,                Pixel,                  kFeedsRasterizer, U32, 1, false, Capability::Geometry},
    {Sv::ViewportArrayIndex,     BuiltIn::ViewportIndex,        Pixel,                  kFeedsRasterizer, U32, 1, false, Capability::MultiViewport},
    {Sv::ViewId,                 BuiltIn::ViewIndex,            kGraphics,              {},               U32, 1, false, Capability::MultiView},
    {Sv::ShadingRate,            BuiltIn::ShadingRateKHR,       Pixel,                  {},               U32, 1, false, Capability::FragmentShadingRateKHR},
    {Sv::ShadingRate,            BuiltIn::PrimitiveShadingRateKHR, {},                  {Vertex, Geometry, Mesh}, U32, 1, false, Capability::FragmentShadingRateKHR},
    {Sv::CullPrimitive,          BuiltIn::CullPrimitiveEXT,     {},                     Mesh,             Bool, 1, false, Capability::MeshShadingEXT},
    {Sv::OutputControlPointId,   BuiltIn::InvocationId,         Hull,                   {},               U32},
    {Sv::DomainLocation,         BuiltIn::TessCoord,            Domain,                 {},               F32, 3},
    {Sv::TessFactor,             BuiltIn::TessLevelOuter,       Domain,                 Hull,             F32, 4, true},
    {Sv::InsideTessFactor,       BuiltIn::TessLevelInner,       Domain,                 Hull,             F32, 2, true},
    {Sv::GsInstanceId,           BuiltIn::InvocationId,         Geometry,               {},               U32},
    {Sv::IsFrontFace,            BuiltIn::FrontFacing,          Pixel,                  {},               Bool},
    {Sv::SampleIndex,            BuiltIn::SampleId,             Pixel,                  {},               U32, 1, false, Capability::SampleRateShading},
    {Sv::Barycentrics,           BuiltIn::BaryCoordKHR,         Pixel,                  {},               F32, 3, false, Capability::FragmentBarycentricKHR},
    {Sv::Coverage,               BuiltIn::SampleMask,           Pixel,                  Pixel,            U32, 1, true},
    {Sv::InnerCoverage,          BuiltIn::FullyCoveredEXT,      Pixel,                  {},               Bool, 1, false, Capability::FragmentFullyCoveredEXT},
    {Sv::Depth,                  BuiltIn::FragDepth,            {},                     Pixel,            F32},
    {Sv::DepthLessEqual,         BuiltIn::FragDepth,            {},                     Pixel,            F32},
    {Sv::DepthGreaterEqual,      BuiltIn::FragDepth,            {},                     Pixel,            F32},
    {Sv::StencilRef,             BuiltIn::FragStencilRefEXT,    {},                     Pixel,            U32, 1, false, Capability::StencilExportEXT},
    {Sv::DispatchThreadId,       BuiltIn::GlobalInvocationId,   kGroups,                {},               U32, 3},
    {Sv::GroupId,                BuiltIn::WorkgroupId,          kGroups,                {},               U32, 3},
    {Sv::GroupThreadId,          BuiltIn::LocalInvocationId,    kGroups,                {},               U32, 3},
    {Sv::GroupIndex,             BuiltIn::LocalInvocationIndex, kGroups,                {},               U32},
    {Sv::None,                   BuiltIn::PointSize,            kTakesVertices | Pixel, kMakesVertices,   F32, 1, false, Capability::Shader, "PointSize"},
    {Sv::None,                   BuiltIn::HelperInvocation,     Pixel,                  {},               Bool, 1, false, Capability::Shader, "HelperInvocation"},
    {Sv::None,                   BuiltIn::DrawIndex,            {Vertex, Mesh, Amplification}, {},                      U32, 1, false, Capability::DrawParameters, "DrawIndex"},
    {Sv::None,                   BuiltIn::DeviceIndex,          kGraphics | kGroups,    {},               U32, 1, false, Capability::DeviceGroup, "DeviceIndex"},
    {Sv::None,                   BuiltIn::ViewportMaskNV,       {},                     Mesh,             U32, 1, true, Capability::MeshShadingNV, "ViewportMaskNV"},
};

// By a primitive's corners, less one.
constexpr BuiltInRow kMeshIndices[] = {
    {Sv::None, BuiltIn::PrimitivePointIndicesEXT,    {}, Mesh, U32, 1},
    {Sv::None, BuiltIn::PrimitiveLineIndicesEXT,     {}, Mesh, U32, 2},
    {Sv::None, BuiltIn::PrimitiveTriangleIndicesEXT, {}, Mesh, U32, 3},
};
constexpr BuiltInRow kNvMeshIndices{Sv::None, BuiltIn::PrimitiveIndicesNV, {}, Mesh, U32, 3};
// clang-format on

bool is_available(const Context& context, const BuiltInRow& row, const ir::Global& varying) {
  if (varying.space == ir::Space::Output && ir::has_thread_groups(context.entry.stage)) return false;
  const bool is_of_vertex = varying.varying.mesh_array == ir::MeshArray::Vertices;
  if (varying.space == ir::Space::MeshOutput && is_of_vertex != (row.written_by == kMakesVertices)) return false;
  return (varying.space == ir::Space::Input ? row.read_by : row.written_by).has(context.entry.stage);
}

const BuiltInRow* find_named(const Context& context, const ir::Global& varying) {
  const std::string_view name = varying.varying.vulkan_builtin;
  if (varying.varying.vulkan_location) context.error("vk::builtin and vk::location cannot be used together");
  for (const BuiltInRow& row : kBuiltIns) {
    if (row.name != name) continue;
    const ir::Types& types = context.module.types;
    const ir::Type type = types[types.value_type(varying.type)];
    const ir::TypeId each = varying.varying.is_per_vertex ? type.element : type.value;
    if ((row.is_array ? types.innermost(each) : each) != ir::scalar_type(row.scalar)) {
      context.error("the built-in {} must be {}", name,
                    row.scalar == U32   ? "an int or a uint"
                    : row.scalar == F32 ? "a float"
                                        : "a bool");
    }
    if (is_available(context, row, varying)) return &row;
    break;
  }
  context.error("the built-in {} cannot be an {} of a {} shader", name,
                varying.space == ir::Space::Input ? "input" : "output", ir::info(context.entry.stage).name);
  return nullptr;
}

}  // namespace

const BuiltInRow* find_builtin(const Context& context, const Features& features, const ir::Global& varying) {
  if (varying.varying.mesh_array == ir::MeshArray::Indices) {
    const auto corners = static_cast<size_t>(context.entry.settings.output_primitive);
    return features.has_nv_meshes() ? &kNvMeshIndices : &kMeshIndices[corners - 1];
  }
  if (!varying.varying.vulkan_builtin.empty()) return find_named(context, varying);
  if (varying.varying.system_value == Sv::None) return nullptr;
  for (const BuiltInRow& row : kBuiltIns) {
    if (row.system_value != varying.varying.system_value || !is_available(context, row, varying)) continue;
    // A patch may use a vertex's semantics for data of its own.
    const bool is_of_vertices = row.written_by == kMakesVertices;
    return is_of_vertices && varying.varying.is_patch_constant && !varying.varying.is_per_vertex ? nullptr : &row;
  }
  return nullptr;
}

Capability capability_of(const Context& context, BuiltIn builtin, ir::Space space) {
  if (builtin == BuiltIn::SamplePosition) return Capability::SampleRateShading;
  if (builtin >= BuiltIn::SubgroupEqMask && builtin <= BuiltIn::SubgroupLtMask)
    return Capability::GroupNonUniformBallot;
  if (builtin >= BuiltIn::SubgroupSize && builtin <= BuiltIn::SubgroupLocalInvocationId)
    return Capability::GroupNonUniform;
  for (const BuiltInRow& row : kBuiltIns) {
    const Stages stages = space == ir::Space::Input ? row.read_by : row.written_by;
    if (row.builtin == builtin && stages.has(context.entry.stage)) return capability_of(context, row);
  }
  return Capability::Shader;
}

std::string builtin_name(BuiltIn builtin, ir::Stage stage) {
  for (const BuiltInRow& row : kBuiltIns) {
    if (row.builtin != builtin || !(row.read_by | row.written_by).has(stage)) continue;
    return std::string(row.system_value == Sv::None ? row.name
                                                    : ir::kSystemValueNames[static_cast<size_t>(row.system_value)]);
  }
  return format("BuiltIn({})", static_cast<uint32_t>(builtin));
}

bool is_volatile(BuiltIn builtin, ir::Stage stage) {
  switch (builtin) {
    case BuiltIn::HelperInvocation: return true;
    case BuiltIn::RayTmaxKHR:
    case BuiltIn::HitTNV: return stage == Intersection;
    case BuiltIn::SubgroupSize:
    case BuiltIn::SubgroupLocalInvocationId: return ir::is_ray_stage(stage) && stage != AnyHit;
    default: return false;
  }
}

Capability capability_of(const Context& context, const BuiltInRow& row) {
  if (context.entry.stage == Mesh && row.builtin == BuiltIn::Layer) return Capability::Shader;
  const bool is_early = context.entry.stage == Vertex || context.entry.stage == Domain;
  if (!is_early || row.written_by != kFeedsRasterizer) return row.capability;
  if (!context.has(Environment::Vulkan12)) return Capability::ShaderViewportIndexLayerEXT;
  return row.builtin == BuiltIn::Layer ? Capability::ShaderLayer : Capability::ShaderViewportIndex;
}

}  // namespace sheen::spirv
