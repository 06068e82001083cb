// The names that DXIL's specification gives to operations and their operands.
#include <algorithm>

#include "dxil/ops.h"
#include "dxil/read/description.h"
#include "dxil/read/list/listing.h"

namespace sheen::dxil::lister {
namespace {

using enum DxOp;

struct CallNames {
  DxOp op;
  std::string_view name;      // Empty if it is the enumerator's.
  std::string_view operands;  // Empty if they are those of the class's first row here.
};

#define SAMPLED "srv,sampler,coord0,coord1,coord2,coord3,offset0,offset1"
#define FEEDBACK "feedbackTex,sampledTex,sampler,c0,c1,c2,c3"
#define GRADIENTS "ddx0,ddx1,ddx2,ddy0,ddy1,ddy2"
#define RAY "Origin_X,Origin_Y,Origin_Z,TMin,Direction_X,Direction_Y,Direction_Z,TMax"
#define VALUES "value0,value1,value2,value3"
// clang-format off
constexpr CallNames kCallNames[] = {
    {LoadInput, "", "inputSigId,rowIndex,colIndex,gsVertexAxis"},
    {StoreOutput, "", "outputSigId,rowIndex,colIndex,value"},
    {LoadOutputControlPoint, "", "inputSigId,row,col,index"},
    {LoadPatchConstant, "", "inputSigId,row,col"},
    {StorePatchConstant, "", "outputSigID,row,col,value"},
    {EvalSnapped, "", "inputSigId,inputRowIndex,inputColIndex,offsetX,offsetY"},
    {EvalSampleIndex, "", "inputSigId,inputRowIndex,inputColIndex,sampleIndex"},
    {EvalCentroid, "", "inputSigId,inputRowIndex,inputColIndex"},
    {AttributeAtVertex, "", "inputSigId,inputRowIndex,inputColIndex,VertexID"},
    {ThreadId, "", "component"}, {GroupId, "", "component"}, {ThreadIdInGroup, "", "component"},
    {DomainLocation, "", "component"},
    {GsInstanceId, "GSInstanceID"}, {OutputControlPointId, "OutputControlPointID"}, {PrimitiveId, "PrimitiveID"},
    {ViewId, "ViewID"},

    {FAbs, "", "value"}, {Cosh, "Hcos"}, {Sinh, "Hsin"}, {Tanh, "Htan"}, {Exp2, "Exp"}, {Frac, "Frc"}, {Log2, "Log"},
    {Round, "Round_ne"}, {Floor, "Round_ni"}, {Ceil, "Round_pi"}, {Trunc, "Round_z"}, {ReverseBits, "Bfrev"},
    {DdxCoarse, "DerivCoarseX"}, {DdyCoarse, "DerivCoarseY"}, {DdxFine, "DerivFineX"}, {DdyFine, "DerivFineY"},
    {IsNan, "IsNaN", "value"},
    {CountBits, "Countbits", "value"}, {FirstBitLow, "FirstbitLo"}, {UFirstBitHigh, "FirstbitHi"}, {SFirstBitHigh, "FirstbitSHi"},
    {SMax, "IMax", "a,b"}, {SMin, "IMin"}, {AddWithCarry, "UAddc", "a,b"},
    {SMad, "IMad", "a,b,c"}, {SExtractBits, "Ibfe"}, {UExtractBits, "Ubfe"},
    {InsertBits, "Bfi", "width,offset,value,replacedValue"},
    {Dot2, "", "ax,ay,bx,by"}, {Dot3, "", "ax,ay,az,bx,by,bz"}, {Dot4, "", "ax,ay,az,aw,bx,by,bz,bw"},
    {MakeDouble, "", "lo,hi"}, {SplitDouble, "", "value"},
    {F32ToF16, "LegacyF32ToF16", "value"}, {F16ToF32, "LegacyF16ToF32", "value"},
    {Dot2AddHalf, "", "acc,ax,ay,bx,by"}, {Dot4AddS8, "Dot4AddI8Packed", "acc,a,b"}, {Dot4AddU8, "Dot4AddU8Packed"},
    {Unpack4x8, "", "unpackMode,pk"}, {Pack4x8, "", "packMode,x,y,z,w"},

    {CreateHandle, "", "resourceClass,rangeId,index,nonUniformIndex"},
    {AnnotateHandle, "", "res,props"},
    {CreateHandleFromBinding, "", "bind,index,nonUniformIndex"},
    {CreateHandleFromHeap, "", "index,samplerHeap,nonUniformIndex"},
    {CBufferLoadLegacy, "", "handle,regIndex"},
    {TextureLoad, "", "srv,mipLevelOrSampleCount,coord0,coord1,coord2,offset0,offset1,offset2"},
    {TextureStore, "", "srv,coord0,coord1,coord2," VALUES ",mask"},
    {TextureStoreSample, "", "srv,coord0,coord1,coord2," VALUES ",mask,sampleIdx"},
    {BufferLoad, "", "srv,index,wot"},
    {BufferStore, "", "uav,coord0,coord1," VALUES ",mask"},
    {RawBufferLoad, "", "srv,index,elementOffset,mask,alignment"},
    {RawBufferStore, "", "uav,index,elementOffset," VALUES ",mask,alignment"},
    {BufferUpdateCounter, "", "uav,inc"}, {CheckAccessFullyMapped, "", "status"}, {GetDimensions, "", "handle,mipLevel"},
    {TextureSamplePosition, "Texture2DMSGetSamplePosition", "srv,index"},
    {TargetSamplePosition, "RenderTargetGetSamplePosition", "index"},
    {TargetSampleCount, "RenderTargetGetSampleCount"},
    {AtomicBinOp, "", "handle,atomicOp,offset0,offset1,offset2,newValue"},
    {AtomicCompareExchange, "", "handle,offset0,offset1,offset2,compareValue,newValue"},

    {Sample, "", SAMPLED ",offset2,clamp"},
    {SampleBias, "", SAMPLED ",offset2,bias,clamp"},
    {SampleLevel, "", SAMPLED ",offset2,LOD"},
    {SampleGrad, "", SAMPLED ",offset2," GRADIENTS ",clamp"},
    {SampleCmp, "", SAMPLED ",offset2,compareValue,clamp"},
    {SampleCmpLevelZero, "", SAMPLED ",offset2,compareValue"},
    {SampleCmpLevel, "", SAMPLED ",offset2,compareValue,lod"},
    {SampleCmpGrad, "", SAMPLED ",offset2,compareValue," GRADIENTS ",clamp"},
    {SampleCmpBias, "", SAMPLED ",offset2,compareValue,bias,clamp"},
    {TextureGather, "", SAMPLED ",channel"},
    {TextureGatherCmp, "", SAMPLED ",channel,compareValue"},
    {TextureGatherRaw, "", SAMPLED},
    {CalculateLod, "CalculateLOD", "handle,sampler,coord0,coord1,coord2,clamped"},
    {WriteFeedback, "WriteSamplerFeedback", FEEDBACK ",clamp"},
    {WriteFeedbackBias, "WriteSamplerFeedbackBias", FEEDBACK ",bias,clamp"},
    {WriteFeedbackLevel, "WriteSamplerFeedbackLevel", FEEDBACK ",lod"},
    {WriteFeedbackGrad, "WriteSamplerFeedbackGrad", FEEDBACK "," GRADIENTS ",clamp"},

    {Barrier, "", "barrierMode"}, {Discard, "", "condition"},
    {BarrierByType, "BarrierByMemoryType", "MemoryTypeFlags,SemanticFlags"},
    {BarrierByHandle, "BarrierByMemoryHandle", "object,SemanticFlags"},
    {EmitStream, "", "streamId"}, {CutStream, "", "streamId"}, {EmitThenCutStream, "", "streamId"},

    {SetMeshOutputCounts, "", "numVertices,numPrimitives"},
    {EmitIndices, "", "PrimitiveIndex,VertexIndex0,VertexIndex1,VertexIndex2"},
    {StoreVertexOutput, "", "outputSigId,rowIndex,colIndex,value,vertexIndex"},
    {StorePrimitiveOutput, "", "outputSigId,rowIndex,colIndex,value,primitiveIndex"},
    {DispatchMesh, "", "threadGroupCountX,threadGroupCountY,threadGroupCountZ,payload"},

    {TraceRay, "", "AccelerationStructure,RayFlags,InstanceInclusionMask,RayContributionToHitGroupIndex,"
                   "MultiplierForGeometryContributionToShaderIndex,MissShaderIndex,Origin_X,Origin_Y,Origin_Z,TMin,"
                   "Direction_X,Direction_Y,Direction_Z,TMax,payload"},
    {ReportHit, "", "THit,HitKind,Attributes"}, {CallShader, "", "ShaderIndex,Parameter"},
    {AcceptHit, "AcceptHitAndEndSearch"}, {CreateHandleForLib, "", "Resource"},
    {DispatchRaysIndex, "", "col"}, {DispatchRaysDimensions, "", "col"}, {InstanceId, "InstanceID"},
    {CurrentRayFlags, "RayFlags"}, {CurrentTMin, "RayTMin"}, {CurrentT, "RayTCurrent"},
    {CurrentWorldOrigin, "WorldRayOrigin", "col"}, {CurrentWorldDirection, "WorldRayDirection", "col"},
    {ObjectRayOrigin, "", "col"}, {ObjectRayDirection, "", "col"},
    {ObjectToWorld, "", "row,col"}, {WorldToObject, "", "row,col"},

    {WaveLaneIndex, "WaveGetLaneIndex"}, {WaveLaneCount, "WaveGetLaneCount"},
    {WaveAny, "WaveAnyTrue", "cond"}, {WaveAll, "WaveAllTrue", "cond"}, {WaveBallot, "WaveActiveBallot", "cond"},
    {WaveAllEqual, "WaveActiveAllEqual", "value"}, {WaveMatch, "", "value"},
    {WaveReadLane, "WaveReadLaneAt", "value,lane"}, {WaveReadFirst, "WaveReadLaneFirst", "value"},
    {WaveActiveOp, "", "value,op,sop"}, {WaveActiveBit, "", "value,op"}, {WavePrefixOp, "", "value,op,sop"},
    {WaveCountBits, "WaveAllBitCount", "value"}, {WavePrefixCountBits, "WavePrefixBitCount", "value"},
    {WaveMultiPrefixOp, "", "value,mask0,mask1,mask2,mask3,op,sop"},
    {WaveMultiPrefixCountBits, "WaveMultiPrefixBitCount", "value,mask0,mask1,mask2,mask3"},
    {QuadReadLane, "QuadReadLaneAt", "value,quadLane"}, {QuadSwap, "QuadOp", "value,op"}, {QuadVote, "", "cond,op"},

    {AllocateRayQuery2, "", "constRayFlags,constRayQueryFlags"},
    {RawBufferVectorLoad, "", "buf,index,elementOffset,alignment"},
    {RawBufferVectorStore, "", "uav,index,elementOffset,value0,alignment"},
    {ReduceAnd, "VectorReduceAnd", "a"}, {ReduceOr, "VectorReduceOr"}, {VectorDot, "FDot", "a,b"},
    {ReorderThread, "MaybeReorderThread", "hitObject,coherenceHint,numCoherenceHintBitsFromLSB"},

    // These have "HitObject_" before their names.
    {HitObjectTrace, "TraceRay", "accelerationStructure,rayFlags,instanceInclusionMask,rayContributionToHitGroupIndex,"
                                 "multiplierForGeometryContributionToHitGroupIndex,missShaderIndex," RAY ",payload"},
    {HitObjectFromQuery, "FromRayQuery", "rayQueryHandle"},
    {HitObjectFromQueryWithAttributes, "FromRayQueryWithAttrs", "rayQueryHandle,HitKind,CommittedAttribs"},
    {HitObjectMiss, "MakeMiss", "RayFlags,MissShaderIndex," RAY}, {HitObjectNop, "MakeNop"},
    {HitObjectInvoke, "Invoke", "hitObject,payload"}, {HitObjectAttributes, "Attributes", "hitObject,attributes"},
    {HitObjectWithRecord, "SetShaderTableIndex", "hitObject,shaderTableIndex"},
    {HitObjectRootConstant, "LoadLocalRootTableConstant", "hitObject,offset"},
    {HitObjectIsMiss, "IsMiss", "hitObject"}, {HitObjectIsHit, "IsHit"}, {HitObjectIsNop, "IsNop"},
    {HitObjectFlags, "RayFlags"}, {HitObjectTMin, "RayTMin"}, {HitObjectT, "RayTCurrent"},
    {HitObjectGeometryIndex, "GeometryIndex"}, {HitObjectInstanceIndex, "InstanceIndex"},
    {HitObjectInstanceId, "InstanceID"}, {HitObjectPrimitiveIndex, "PrimitiveIndex"}, {HitObjectHitKind, "HitKind"},
    {HitObjectRecord, "ShaderTableIndex"},
    {HitObjectWorldOrigin, "WorldRayOrigin", "hitObject,component"}, {HitObjectWorldDirection, "WorldRayDirection"},
    {HitObjectObjectOrigin, "ObjectRayOrigin"}, {HitObjectObjectDirection, "ObjectRayDirection"},
    {HitObjectObjectToWorld, "ObjectToWorld3x4", "hitObject,row,col"}, {HitObjectWorldToObject, "WorldToObject3x4"},

    // All but the first of these have "RayQuery_" before their names.
    {AllocateRayQuery, "", "constRayFlags"},
    {RayQueryTrace, "TraceRayInline", "rayQueryHandle,accelerationStructure,rayFlags,instanceInclusionMask,"
                                      "origin_X,origin_Y,origin_Z,tMin,direction_X,direction_Y,direction_Z,tMax"},
    {RayQueryProceed, "Proceed", "rayQueryHandle"}, {RayQueryAbort, "Abort", "rayQueryHandle"},
    {RayQueryCommitTriangle, "CommitNonOpaqueTriangleHit", "rayQueryHandle"},
    {RayQueryCommitProcedural, "CommitProceduralPrimitiveHit", "rayQueryHandle,t"},
    {CandidateNonOpaque, "CandidateProceduralPrimitiveNonOpaque", "rayQueryHandle"},
    {CandidateFrontFace, "CandidateTriangleFrontFace"}, {CommittedFrontFace, "CommittedTriangleFrontFace"},
    {CandidateT, "CandidateTriangleRayT"}, {CommittedT, "CommittedRayT"},
    {CandidateInstanceId, "CandidateInstanceID"}, {CommittedInstanceId, "CommittedInstanceID"},
    {CandidateContribution, "CandidateInstanceContributionToHitGroupIndex"},
    {CommittedContribution, "CommittedInstanceContributionToHitGroupIndex"},
    {CandidateBarycentrics, "CandidateTriangleBarycentrics", "rayQueryHandle,component"},
    {CommittedBarycentrics, "CommittedTriangleBarycentrics"},
    {CandidateObjectOrigin, "CandidateObjectRayOrigin"}, {CandidateObjectDirection, "CandidateObjectRayDirection"},
    {CommittedObjectOrigin, "CommittedObjectRayOrigin"}, {CommittedObjectDirection, "CommittedObjectRayDirection"},
    {CandidateObjectToWorld, "CandidateObjectToWorld3x4", "rayQueryHandle,row,col"},
    {CandidateWorldToObject, "CandidateWorldToObject3x4"},
    {CommittedObjectToWorld, "CommittedObjectToWorld3x4"}, {CommittedWorldToObject, "CommittedWorldToObject3x4"},
};
// clang-format on
#undef SAMPLED
#undef FEEDBACK
#undef GRADIENTS
#undef RAY
#undef VALUES

std::string describe_shape(const ResourceShape& shape) {
  using ir::ResourceKind;
  const std::string_view name = kind_info(shape.kind).name;
  if (shape.kind == ResourceKind::ConstantBuffer) return "CBuffer";
  if (shape.kind == ResourceKind::TextureBuffer) return "TBuffer";
  if (shape.kind == ResourceKind::AccelerationStructure) return "RTAccelerationStructure";
  if (is_feedback(shape.kind)) return format("{}<{}>", name, nth_word("MinMip MipRegionUsed", shape.parameter));
  const bool is_uav = shape.resource_class == ResourceClass::Uav;
  std::string text = format("{}{}{}{}",
                            is_uav && shape.is_coherent           ? "globallycoherent "
                            : is_uav && shape.is_reorder_coherent ? "reordercoherent "
                                                                  : "",
                            is_uav ? (shape.is_ordered ? "ROV" : "RW") : "",
                            shape.kind == ResourceKind::TypedBuffer ? "Typed" : "", name);
  if (is_structured(shape.kind))
    text += format("<stride={}{}>", shape.size, is_uav && shape.has_counter ? ", counter" : "");
  if (!holds_texels(shape.kind)) return text;
  return format(
      "{}<{}{}>", text, shape.components > 1 ? format("{}x", shape.components) : "",
      nth_word("- I1 I16 U16 I32 U32 I64 U64 F16 F32 F64 SNormF16 UNormF16 SNormF32 UNormF32 SNormF64 UNormF64",
               shape.component_type));
}

}  // namespace

std::string describe_call(const Program& program, bitcode::Operands arguments) {
  const uint64_t opcode = arguments.empty() ? UINT64_MAX : program.bits(arguments[0]).value_or(UINT64_MAX);
  if (!is_known_opcode(opcode)) return {};
  const DxOpInfo& op = info(static_cast<DxOp>(opcode));
  const CallNames* own = std::ranges::find(kCallNames, op.op, &CallNames::op);
  CallNames names = own != std::end(kCallNames) ? *own : CallNames{op.op};
  if (names.operands.empty()) {
    const CallNames* first =
        std::ranges::find(kCallNames, op.class_name, [](const CallNames& it) { return info(it.op).class_name; });
    if (first != std::end(kCallNames)) names.operands = first->operands;
  }
  if (names.operands.empty() && arguments.size() > 1) names.operands = "...";
  std::string text = format("  ; {}{}({})",
                            op.class_name.starts_with("rayQuery_")    ? "RayQuery_"
                            : op.class_name.starts_with("hitObject_") ? "HitObject_"
                                                                      : "",
                            names.name.empty() ? op.name : names.name, names.operands);
  if (op.op != AnnotateHandle) return text;
  const auto property = [&](uint32_t i) {
    return static_cast<uint32_t>(program.bits(arguments.back(), i).value_or(0));
  };
  const std::optional<ResourceShape> shape = shape_from_properties(property(0), property(1));
  return text + "  resource: " + (shape ? describe_shape(*shape) : "<invalid resource properties>");
}

}  // namespace sheen::dxil::lister
