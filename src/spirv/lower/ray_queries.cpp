// The methods of RayQuery, as SPV_KHR_ray_query has them.
#include <iterator>

#include "spirv/lower/lowering.h"

namespace sheen::spirv {
namespace {

using ir::Op;
using ir::RayProperty;
using ir::ValueId;
using enum spv::Op;

struct PropertyRow {
  spv::Op op;
  bool has_intersection = true;  // Whether it asks for the candidate or the committed one.
};

// By RayProperty.
constexpr PropertyRow kProperties[] = {
    {OpRayQueryGetRayFlagsKHR, false},
    {OpRayQueryGetRayTMinKHR, false},
    {OpRayQueryGetWorldRayOriginKHR, false},
    {OpRayQueryGetWorldRayDirectionKHR, false},
    {OpRayQueryGetIntersectionTypeKHR},
    {OpRayQueryGetIntersectionTKHR},
    {OpRayQueryGetIntersectionInstanceIdKHR},
    {OpRayQueryGetIntersectionInstanceCustomIndexKHR},
    {OpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR},
    {OpRayQueryGetIntersectionGeometryIndexKHR},
    {OpRayQueryGetIntersectionPrimitiveIndexKHR},
    {OpRayQueryGetIntersectionObjectRayOriginKHR},
    {OpRayQueryGetIntersectionObjectRayDirectionKHR},
    {OpRayQueryGetIntersectionObjectToWorldKHR},
    {OpRayQueryGetIntersectionWorldToObjectKHR},
    {OpRayQueryGetIntersectionBarycentricsKHR},
    {OpRayQueryGetIntersectionFrontFaceKHR},
    {OpRayQueryGetIntersectionCandidateAABBOpaqueKHR, false},
};
static_assert(std::size(kProperties) == static_cast<size_t>(RayProperty::ProceduralNonOpaque) + 1);

}  // namespace

ValueId Lowering::ray_query(const Instruction& it) {
  const auto write = [&](spv::Op op, std::initializer_list<ValueId> operands) {
    return target(Op::TargetWrite, opcode(op), it.type, operands);
  };
  switch (it.op) {
    case Op::RayQueryTrace: {
      const Instruction query = builder_[it[0]];
      const ValueId flags = query.op == Op::RayQueryAllocate ? builder_.binary(Op::Or, it[2], query[0]) : it[2];
      return write(OpRayQueryInitializeKHR, {it[0], it[1], flags, it[3], it[4], it[5], it[6], it[7]});
    }
    case Op::RayQueryProceed: return write(OpRayQueryProceedKHR, {it[0]});
    case Op::RayQueryAbort: return write(OpRayQueryTerminateKHR, {it[0]});
    case Op::RayQueryCommitTriangle: return write(OpRayQueryConfirmIntersectionKHR, {it[0]});
    case Op::RayQueryCommitProcedural: return write(OpRayQueryGenerateIntersectionKHR, {it[0], it[1]});
    default: return ray_property(it);
  }
}

ValueId Lowering::ray_property(const Instruction& it) {
  const PropertyRow& row = kProperties[immediate(it[1])];
  // Vulkan's transforms are four vectors of three.
  const bool is_transform = types_[it.type].kind == ir::TypeKind::Matrix;
  const TypeId type = is_transform ? types_.matrix(ir::Scalar::F32, 4, 3) : it.type;
  const ValueId value = row.has_intersection
                            ? target(Op::TargetRead, opcode(row.op), type, {it[0], module_.u32(immediate(it[2]))})
                            : target(Op::TargetRead, opcode(row.op), type, {it[0]});
  if (is_transform) return builder_.emit(Op::Transpose, it.type, {value});
  return row.op == OpRayQueryGetIntersectionCandidateAABBOpaqueKHR ? builder_.unary(Op::Not, value) : value;
}

}  // namespace sheen::spirv
