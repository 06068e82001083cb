// The dx.ops that mean just what one operation of the IR does. The writer and the reader use these tables each way.
#pragma once

#include <cstdint>
#include <iterator>

#include "dxil/ops.h"
#include "ir/interface.h"
#include "ir/ops.h"

namespace sheen::dxil {

// These take the same operands.
struct Counterpart {
  ir::Op op;
  DxOp call;
};
#define SAME(name) {ir::Op::name, DxOp::name},
// clang-format off
inline constexpr Counterpart kArithmeticCalls[] = {
    SAME(SMin) SAME(SMax) SAME(UMin) SAME(UMax) SAME(SMad) SAME(UMad) SAME(ReverseBits) SAME(CountBits)
    SAME(FirstBitLow) SAME(FAbs) SAME(FMin) SAME(FMax) SAME(FMad) SAME(Saturate) SAME(Floor) SAME(Ceil) SAME(Round)
    SAME(Trunc) SAME(Frac) SAME(Sqrt) SAME(Rsqrt) SAME(Exp2) SAME(Log2) SAME(Sin) SAME(Cos) SAME(Tan) SAME(Asin)
    SAME(Acos) SAME(Atan) SAME(Sinh) SAME(Cosh) SAME(Tanh) SAME(IsNan) SAME(IsInf) SAME(IsFinite) SAME(Msad)
};
// The writer has more to decide for these.
inline constexpr Counterpart kOtherCalls[] = {
    SAME(Fma) SAME(F32ToF16) SAME(F16ToF32) SAME(MakeDouble) SAME(SplitDouble) SAME(Discard) SAME(IsHelperLane)
    SAME(DdxCoarse) SAME(DdyCoarse) SAME(DdxFine) SAME(DdyFine) SAME(WaveLaneIndex) SAME(WaveLaneCount)
    SAME(WaveIsFirstLane) SAME(WaveAny) SAME(WaveAll) SAME(WaveAllEqual) SAME(WaveCountBits) SAME(WavePrefixCountBits)
    SAME(WaveReadFirst) SAME(WaveReadLane) SAME(WaveBallot) SAME(WaveMatch) SAME(QuadReadLane) SAME(QuadSwap)
    SAME(RayQueryProceed) SAME(RayQueryAbort) SAME(RayQueryCommitTriangle) SAME(RayQueryCommitProcedural)
    {ir::Op::EmitVertex, DxOp::EmitStream}, {ir::Op::EndPrimitive, DxOp::CutStream},
};
// clang-format on
#undef SAME

struct SystemValueReader {
  ir::SystemValue value;
  DxOp call;
};
inline constexpr SystemValueReader kSystemValueReaders[] = {
    {ir::SystemValue::StartVertexLocation, DxOp::StartVertexLocation},
    {ir::SystemValue::StartInstanceLocation, DxOp::StartInstanceLocation},
    {ir::SystemValue::PrimitiveId, DxOp::PrimitiveId},
    {ir::SystemValue::ViewId, DxOp::ViewId},
    {ir::SystemValue::OutputControlPointId, DxOp::OutputControlPointId},
    {ir::SystemValue::DomainLocation, DxOp::DomainLocation},
    {ir::SystemValue::GsInstanceId, DxOp::GsInstanceId},
    {ir::SystemValue::SampleIndex, DxOp::SampleIndex},
    {ir::SystemValue::Coverage, DxOp::Coverage},
    {ir::SystemValue::InnerCoverage, DxOp::InnerCoverage},
    {ir::SystemValue::DispatchThreadId, DxOp::ThreadId},
    {ir::SystemValue::GroupId, DxOp::GroupId},
    {ir::SystemValue::GroupThreadId, DxOp::ThreadIdInGroup},
    {ir::SystemValue::GroupIndex, DxOp::FlattenedThreadIdInGroup},
};

struct ReductionCodes {
  uint8_t code;  // For `waveActiveOp`, or for `waveActiveBit` if it is bitwise.
  uint8_t multi_prefix_code;
  bool is_unsigned;
  bool is_bitwise;
};
// By ir::Reduction.
inline constexpr ReductionCodes kReductions[] = {
    {0, 0, false, false}, {1, 4, false, false}, {2, 0, false, false}, {3, 0, false, false}, {2, 0, true, false},
    {3, 0, true, false},  {0, 1, false, true},  {1, 2, false, true},  {2, 3, false, true},
};

struct RayReaders {
  DxOp candidate;
  DxOp committed;
};
// By ir::RayProperty.
inline constexpr RayReaders kRayReaders[] = {
    {DxOp::RayFlags, DxOp::RayFlags},
    {DxOp::RayTMin, DxOp::RayTMin},
    {DxOp::WorldRayOrigin, DxOp::WorldRayOrigin},
    {DxOp::WorldRayDirection, DxOp::WorldRayDirection},
    {DxOp::CandidateType, DxOp::CommittedStatus},
    {DxOp::CandidateT, DxOp::CommittedT},
    {DxOp::CandidateInstanceIndex, DxOp::CommittedInstanceIndex},
    {DxOp::CandidateInstanceId, DxOp::CommittedInstanceId},
    {DxOp::CandidateContribution, DxOp::CommittedContribution},
    {DxOp::CandidateGeometryIndex, DxOp::CommittedGeometryIndex},
    {DxOp::CandidatePrimitiveIndex, DxOp::CommittedPrimitiveIndex},
    {DxOp::CandidateObjectOrigin, DxOp::CommittedObjectOrigin},
    {DxOp::CandidateObjectDirection, DxOp::CommittedObjectDirection},
    {DxOp::CandidateObjectToWorld, DxOp::CommittedObjectToWorld},
    {DxOp::CandidateWorldToObject, DxOp::CommittedWorldToObject},
    {DxOp::CandidateBarycentrics, DxOp::CommittedBarycentrics},
    {DxOp::CandidateFrontFace, DxOp::CommittedFrontFace},
    {DxOp::CandidateNonOpaque, DxOp::CandidateNonOpaque},
};
static_assert(std::size(kRayReaders) == static_cast<size_t>(ir::RayProperty::ProceduralNonOpaque) + 1);

// By ir::RayValue.
inline constexpr DxOp kRayValueReaders[] = {
    DxOp::DispatchRaysIndex,  DxOp::DispatchRaysDimensions, DxOp::CurrentRayFlags,       DxOp::CurrentTMin,
    DxOp::CurrentT,           DxOp::CurrentWorldOrigin,     DxOp::CurrentWorldDirection, DxOp::ObjectRayOrigin,
    DxOp::ObjectRayDirection, DxOp::ObjectToWorld,          DxOp::WorldToObject,         DxOp::InstanceIndex,
    DxOp::InstanceId,         DxOp::GeometryIndex,          DxOp::PrimitiveIndex,        DxOp::HitKind};
static_assert(std::size(kRayValueReaders) == static_cast<size_t>(ir::RayValue::HitKind) + 1);

}  // namespace sheen::dxil
