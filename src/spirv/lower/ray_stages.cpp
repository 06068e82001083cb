// The intrinsics of ray-tracing stages, as SPV_KHR_ray_tracing and SPV_NV_ray_tracing have them.
#include <algorithm>
#include <iterator>

#include "spirv/lower/lowering.h"

namespace sheen::spirv {
namespace {

using ir::Op;
using ir::Stage;
using ir::ValueId;
using spv::BuiltIn;

constexpr Flags<Stage> kAtHit{Stage::Intersection, Stage::AnyHit, Stage::ClosestHit};
constexpr Flags<Stage> kOnRay = kAtHit | Stage::Miss;
constexpr Flags<Stage> kTracing{Stage::RayGeneration, Stage::ClosestHit, Stage::Miss};
constexpr Flags<Stage> kInLaunch = kOnRay | kTracing | Stage::Callable;

struct RayBuiltIn {
  std::string_view intrinsic;
  BuiltIn builtin;
  Flags<Stage> stages;
};

// By ir::RayValue.
constexpr RayBuiltIn kRayBuiltIns[] = {
    {"DispatchRaysIndex", BuiltIn::LaunchIdKHR, kInLaunch},
    {"DispatchRaysDimensions", BuiltIn::LaunchSizeKHR, kInLaunch},
    {"RayFlags", BuiltIn::IncomingRayFlagsKHR, kOnRay},
    {"RayTMin", BuiltIn::RayTminKHR, kOnRay},
    {"RayTCurrent", BuiltIn::RayTmaxKHR, kOnRay},
    {"WorldRayOrigin", BuiltIn::WorldRayOriginKHR, kOnRay},
    {"WorldRayDirection", BuiltIn::WorldRayDirectionKHR, kOnRay},
    {"ObjectRayOrigin", BuiltIn::ObjectRayOriginKHR, kAtHit},
    {"ObjectRayDirection", BuiltIn::ObjectRayDirectionKHR, kAtHit},
    {"ObjectToWorld", BuiltIn::ObjectToWorldKHR, kAtHit},
    {"WorldToObject", BuiltIn::WorldToObjectKHR, kAtHit},
    {"InstanceIndex", BuiltIn::InstanceId, kAtHit},
    {"InstanceID", BuiltIn::InstanceCustomIndexKHR, kAtHit},
    {"GeometryIndex", BuiltIn::RayGeometryIndexKHR, kAtHit},
    {"PrimitiveIndex", BuiltIn::PrimitiveId, kAtHit},
    {"HitKind", BuiltIn::HitKindKHR, {Stage::AnyHit, Stage::ClosestHit}},
};
static_assert(std::size(kRayBuiltIns) == static_cast<size_t>(ir::RayValue::HitKind) + 1);

}  // namespace

// Reflection sizes a pipeline's payloads from what its shaders statically use, which with DXC is always all of them.
void Lowering::keep_incoming_data() {
  const ir::Code& code = module_.functions[context_.entry.function].code;
  for (const ir::GlobalId id : context_.own_globals()) {
    const ir::Global& global = module_.globals[id];
    if (global.space != ir::Space::Passed || global.passing == ir::Passing::Attributes) continue;
    const ValueId data = module_.address(id);
    const auto uses_data = [&](const Instruction& it) { return it.count != 0 && it[0] == data; };
    if (std::ranges::none_of(code.instructions, uses_data))
      target(Op::TargetWrite, opcode(spv::Op::OpCopyMemory), ir::kVoid, {data, data});
  }
}

void Lowering::require_stage(Flags<Stage> stages, std::string_view what) {
  if (!stages.has(context_.entry.stage))
    context_.error("{} shaders cannot call {}", ir::info(context_.entry.stage).name, what);
}

ValueId Lowering::ray_stage(const Instruction& it) {
  using enum spv::Op;
  const bool is_nv = features_.has_nv_rays();
  switch (it.op) {
    case Op::TraceRay:
      require_stage(kTracing, "TraceRay");
      return target(Op::TargetWrite, opcode(is_nv ? OpTraceNV : OpTraceRayKHR), it.type,
                    {it[0], it[1], it[2], it[3], it[4], it[5], it[6], it[7], it[8], it[9], it[10]});
    case Op::CallShader:
      require_stage(kTracing | Stage::Callable, "CallShader");
      return target(Op::TargetWrite, opcode(is_nv ? OpExecuteCallableNV : OpExecuteCallableKHR), it.type,
                    {it[0], it[1]});
    case Op::ReportHit:
      require_stage(Stage::Intersection, "ReportHit");
      if (reported_attributes_ && reported_attributes_ != it[2])
        context_.error("in Vulkan, all of a shader's hits must have one type of attributes");
      reported_attributes_ = it[2];
      return target(Op::TargetWrite, opcode(OpReportIntersectionKHR), it.type, {it[0], it[1]});
    case Op::IgnoreHit:
    case Op::AcceptHit:
      require_stage(Stage::AnyHit, it.op == Op::IgnoreHit ? "IgnoreHit" : "AcceptHitAndEndSearch");
      return keep(it);
    case Op::RayGet: return ray_value(it);
    default: return unsupported(it, "a call of another library's function");
  }
}

ValueId Lowering::ray_value(const Instruction& it) {
  const RayBuiltIn& row = kRayBuiltIns[immediate(it[0])];
  require_stage(row.stages, row.intrinsic);
  const bool is_nv_t = features_.has_nv_rays() && row.builtin == BuiltIn::RayTmaxKHR;
  const spv::Capability capability =
      row.builtin == BuiltIn::RayGeometryIndexKHR ? spv::Capability::RayTracingKHR : features_.ray_tracing();
  if (types_[it.type].kind != ir::TypeKind::Matrix)
    return load_builtin(is_nv_t ? BuiltIn::HitTNV : row.builtin, capability, it.type);
  // Vulkan's transforms are four vectors of three.
  return builder_.emit(Op::Transpose, it.type,
                       {load_builtin(row.builtin, capability, types_.matrix(ir::Scalar::F32, 4, 3))});
}

}  // namespace sheen::spirv
