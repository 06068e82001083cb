// The methods of the built-in classes.
#include "hlsl/builtins/intrinsics.h"
#include "hlsl/builtins/name_index.h"
#include "hlsl/builtins/patterns.h"

namespace sheen::hlsl::patterns {
namespace {

using ir::HitProperty;
using ir::RayProperty;
using scalar_sets::k32BitIntegers;
using scalar_sets::k64BitIntegers;

// NOLINTBEGIN(readability-identifier-naming): the table should read as HLSL does.
constexpr Pattern Uint64 = fixed(ScalarKind::Uint64);
constexpr Pattern Element{Kind::Element};
constexpr Pattern Given{Kind::Given};
constexpr Pattern Query{Kind::Query};
constexpr Pattern Texels = vector({Kind::ElementScalar}, 4);
constexpr Pattern Paired = serving(Role::Texture, {Kind::PairedTexture});
constexpr Pattern Sampler = serving(Role::Sampler, {Kind::Sampler});
constexpr Pattern Comparer = serving(Role::Sampler, {Kind::ComparisonSampler});
constexpr Pattern Uv = serving(Role::Coordinate, vector(Float, Extent::Coordinates));
constexpr Pattern UvInLayer = serving(Role::Coordinate, vector(Float, Extent::Dimensions));
constexpr Pattern Texel = serving(Role::Coordinate, vector(Int, Extent::Coordinates));
constexpr Pattern TexelAndMip = serving(Role::Coordinate, vector(Int, Extent::CoordinatesAndMip));
constexpr Pattern Depth = serving(Role::Reference, Float);
constexpr Pattern Bias = serving(Role::Bias, Float);
constexpr Pattern Level = serving(Role::Level, Float);
constexpr Pattern Mip = serving(Role::Level, Uint);
constexpr Pattern SampleIndex = serving(Role::Level, Int);
constexpr Pattern Ddx = serving(Role::Ddx, vector(Float, Extent::Dimensions));
constexpr Pattern Ddy = serving(Role::Ddy, vector(Float, Extent::Dimensions));
constexpr Pattern Sizes = serving(Role::Size, out(Uint));
constexpr Pattern Corner = serving(Role::Offset, Int2);
// These three may be left out.
constexpr Pattern Offset = maybe(serving(Role::Offset, vector(Int, Extent::Dimensions)));
constexpr Pattern Clamp = maybe(serving(Role::Clamp, Float));
constexpr Pattern Status = maybe(serving(Role::Status, out(OnlyUint)));
// NOLINTEND(readability-identifier-naming)

constexpr Patterns kGathers{Sampler, Uv, Offset, Status};
constexpr Patterns kGathersApart{Sampler, Uv, Corner, Corner, Corner, Corner, Status};
constexpr Patterns kCompares{Comparer, Uv, Depth, Offset, Status};
constexpr Patterns kComparesApart{Comparer, Uv, Depth, Corner, Corner, Corner, Corner, Status};

template <class Predicate>
constexpr ObjectSet where(Predicate holds) {
  ObjectSet set;
  for (size_t kind = 0; kind < std::size(kObjects); ++kind) {
    if (holds(kObjects[kind])) set.add(static_cast<ObjectKind>(kind));
  }
  return set;
}
constexpr ObjectSet family(ObjectFamily wanted) {
  return where([=](const ObjectInfo& object) { return object.family == wanted; });
}
constexpr ObjectSet without(ObjectSet set, ObjectSet removed) {
  set.remove(removed);
  return set;
}

constexpr ObjectSet kWritable = where([](const ObjectInfo& object) { return object.is_writable(); });
constexpr ObjectSet kTextures = where([](const ObjectInfo& object) { return object.is_texture(); });
constexpr ObjectSet kSampled = where([](const ObjectInfo& object) { return object.has_mips(); });
constexpr ObjectSet kCubes = where([](const ObjectInfo& object) { return object.shape().is_cube; });
constexpr ObjectSet kFlat = kSampled & where([](const ObjectInfo& object) { return object.shape().dimensions == 2; });
constexpr ObjectSet kCompared = without(kSampled, {ObjectKind::Texture3D, ObjectKind::SampledTexture3D});
constexpr ObjectSet kGathered = kFlat | kCubes;
constexpr ObjectSet kMipsLoaded = without(kSampled, kCubes);
constexpr ObjectSet kMultisampled =
    where([](const ObjectInfo& object) { return object.is_texture() && object.shape().is_multisampled; });
constexpr ObjectSet kSingleSampled = without(kTextures, kMultisampled);
constexpr ObjectSet kSamplesRead = without(kMultisampled, kWritable);
constexpr ObjectSet kSamplesWritten = kMultisampled & kWritable;
constexpr ObjectSet kOneLevel = without(family(ObjectFamily::Texels), kSampled | kMultisampled);
constexpr ObjectSet kRaw = family(ObjectFamily::RawBuffer);
constexpr ObjectSet kRawWritten = kRaw & kWritable;
constexpr ObjectSet kUnstructured = kRaw | without(family(ObjectFamily::Texels), kTextures);
constexpr ObjectSet kStructured = family(ObjectFamily::StructuredBuffer);
constexpr ObjectSet kStrided = kStructured | family(ObjectFamily::QueueBuffer);
constexpr ObjectSet kCounted = kStructured & kWritable;
constexpr ObjectSet kStreams = family(ObjectFamily::Stream);
constexpr ObjectSet kFeedback = family(ObjectFamily::Feedback);
constexpr ObjectSet kQuery = ObjectKind::RayQuery;
constexpr ObjectSet kOutputRecords = family(ObjectFamily::OutputRecords);
constexpr ObjectSet kGroupInputs{ObjectKind::GroupNodeInputRecords, ObjectKind::RWGroupNodeInputRecords};
constexpr ObjectSet kCountedInputs = kGroupInputs | ObjectKind::EmptyNodeInput;
constexpr ObjectSet kOneRecord = without(family(ObjectFamily::NodeInput), kCountedInputs);

constexpr Action on_receiver(Op op) { return {Lowering::OnReceiver, op}; }
constexpr Action on_output(Op op, ir::RecordScope scope = {}) { return Action{Lowering::OnNodeOutput, op}.with(scope); }
constexpr Action kSample{Lowering::Sample, Op::Sample};
constexpr Action kSampleExplicit{Lowering::Sample, Op::SampleExplicit};
constexpr Action kGather{Lowering::Gather, Op::Gather};
constexpr Action kLevelOfDetail{Lowering::LevelOfDetail};

constexpr Intrinsic row(std::string_view name, ObjectSet receivers, Pattern result, const Patterns& parameters,
                        Action action, uint8_t least_minor = 0) {
  return {name, receivers, result, parameters, action, least_minor};
}
// A property of the ray, or of the candidate hit.
constexpr Intrinsic candidate(std::string_view name, Pattern result, RayProperty property) {
  return row(name, kQuery, result, {}, Action{Lowering::RayProperty}.with(property), 5);
}
constexpr Intrinsic committed(std::string_view name, Pattern result, RayProperty property) {
  Intrinsic getter = candidate(name, result, property);
  getter.action.is_committed = true;
  return getter;
}
constexpr Intrinsic of_hit(std::string_view name, Pattern result, const Patterns& parameters, Op op) {
  return row(name, ObjectKind::HitObject, result, parameters, {Lowering::HitObject, op}, 9);
}

constexpr Intrinsic of_hit(std::string_view name, Pattern result, HitProperty property) {
  return row(name, ObjectKind::HitObject, result, {}, Action{Lowering::HitObject, Op::HitObjectGet}.with(property), 9);
}

constexpr Intrinsic as_static(Intrinsic method) {
  method.action.is_static = true;
  return method;
}

constexpr Intrinsic raw(std::string_view name, const Patterns& parameters, Action action, ScalarSet generic = {}) {
  return {name, kRawWritten, Void, parameters, action, 0, generic};
}

// clang-format off
constexpr Intrinsic kMethods[] = {
    // Sampling.
    row("Sample",      kSampled, Element, {Sampler, Uv, Offset, Clamp, Status},           kSample),
    row("SampleBias",  kSampled, Element, {Sampler, Uv, Bias, Offset, Clamp, Status},     kSample),
    row("SampleLevel", kSampled, Element, {Sampler, Uv, Level, Offset, Status},           kSampleExplicit),
    row("SampleGrad",  kSampled, Element, {Sampler, Uv, Ddx, Ddy, Offset, Clamp, Status}, kSampleExplicit),

    row("SampleCmp", kCompared, Float, {Comparer, Uv, Depth, Offset, Clamp, Status}, kSample),
    row("SampleCmpBias", kCompared, Float, {Comparer, Uv, Depth, Bias, Offset, Clamp, Status}, kSample, 8),
    row("SampleCmpLevel", kCompared, Float, {Comparer, Uv, Depth, Level, Offset, Status}, kSampleExplicit, 7),
    row("SampleCmpLevelZero", kCompared, Float, {Comparer, Uv, Depth, Offset, Status}, Lowering::SampleLevelZero),
    row("SampleCmpGrad", kCompared, Float, {Comparer, Uv, Depth, Ddx, Ddy, Offset, Clamp, Status}, kSampleExplicit, 8),

    row("CalculateLevelOfDetail",          kSampled,  Float, {Sampler, UvInLayer},  kLevelOfDetail.with(true)),
    row("CalculateLevelOfDetail",          kCompared, Float, {Comparer, UvInLayer}, kLevelOfDetail.with(true), 8),
    row("CalculateLevelOfDetailUnclamped", kSampled,  Float, {Sampler, UvInLayer},  kLevelOfDetail.with(false)),
    row("CalculateLevelOfDetailUnclamped", kCompared, Float, {Comparer, UvInLayer}, kLevelOfDetail.with(false), 8),

    // Gathering.
    row("Gather",         kGathered, Texels, kGathers,       kGather.with(0)),
    row("GatherRed",      kGathered, Texels, kGathers,       kGather.with(0)),
    row("GatherRed",      kFlat,     Texels, kGathersApart,  kGather.with(0)),
    row("GatherGreen",    kGathered, Texels, kGathers,       kGather.with(1)),
    row("GatherGreen",    kFlat,     Texels, kGathersApart,  kGather.with(1)),
    row("GatherBlue",     kGathered, Texels, kGathers,       kGather.with(2)),
    row("GatherBlue",     kFlat,     Texels, kGathersApart,  kGather.with(2)),
    row("GatherAlpha",    kGathered, Texels, kGathers,       kGather.with(3)),
    row("GatherAlpha",    kFlat,     Texels, kGathersApart,  kGather.with(3)),
    row("GatherCmp",      kGathered, Texels, kCompares,      kGather.with(0)),
    row("GatherCmpRed",   kGathered, Texels, kCompares,      kGather.with(0)),
    row("GatherCmpRed",   kFlat,     Texels, kComparesApart, kGather.with(0)),
    row("GatherCmpGreen", kGathered, Texels, kCompares,      kGather.with(1)),
    row("GatherCmpGreen", kFlat,     Texels, kComparesApart, kGather.with(1)),
    row("GatherCmpBlue",  kGathered, Texels, kCompares,      kGather.with(2)),
    row("GatherCmpBlue",  kFlat,     Texels, kComparesApart, kGather.with(2)),
    row("GatherCmpAlpha", kGathered, Texels, kCompares,      kGather.with(3)),
    row("GatherCmpAlpha", kFlat,     Texels, kComparesApart, kGather.with(3)),
    row("GatherRaw",      kFlat,     Texels, kGathers,       {Lowering::Gather, Op::GatherRaw}, 7),

    // Loads and stores.
    row("Load",   kMipsLoaded,     Element, {TexelAndMip, Offset, Status},        Lowering::TexelLoad),
    row("Load",   kSamplesRead,    Element, {Texel, SampleIndex, Offset, Status}, Lowering::TexelLoad),
    row("Load",   kSamplesWritten, Element, {Texel, SampleIndex, Status},         Lowering::TexelLoad),
    row("Load",   kOneLevel,       Element, {Texel, Status},                      Lowering::TexelLoad),
    row("Load",   kStructured,     Element, {Int, Status},                        Lowering::StructuredLoad),
    row("Load",   kRaw,            Given,   {Uint, Status},                       Lowering::RawLoad),
    row("Load2",  kRaw,            Uint2,   {Uint, Status},                       Lowering::RawLoad),
    row("Load3",  kRaw,            Uint3,   {Uint, Status},                       Lowering::RawLoad),
    row("Load4",  kRaw,            Uint4,   {Uint, Status},                       Lowering::RawLoad),
    row("Store",  kRawWritten,     Void,    {Uint, Given},                        Lowering::RawStore),
    row("Store2", kRawWritten,     Void,    {Uint, Uint2},                        Lowering::RawStore),
    row("Store3", kRawWritten,     Void,    {Uint, Uint3},                        Lowering::RawStore),
    row("Store4", kRawWritten,     Void,    {Uint, Uint4},                        Lowering::RawStore),

    row("SubpassLoad", ObjectKind::SubpassInput,   Element, {},            Lowering::TexelLoad),
    row("SubpassLoad", ObjectKind::SubpassInputMS, Element, {SampleIndex}, Lowering::TexelLoad),

    // Sizes.
    row("GetDimensions",     kSampled,       Void,   {Mip, Sizes, out(Uint)},        Lowering::TextureSize),
    row("GetDimensions",     kMultisampled,  Void,   {Sizes, out(Uint)},             Lowering::TextureSize),
    row("GetDimensions",     kSingleSampled, Void,   {Sizes},                        Lowering::TextureSize),
    row("GetDimensions",     kUnstructured,  Void,   {out(OnlyUint)},                Lowering::BufferSize),
    row("GetDimensions",     kStrided,       Void,   {out(OnlyUint), out(OnlyUint)}, Lowering::BufferSize),
    row("GetSamplePosition", kMultisampled,  Float2, {Int},                          on_receiver(Op::SamplePosition)),

    // Counters and streams.
    row("IncrementCounter", kCounted,                            Uint,    {},        on_receiver(Op::IncrementCounter)),
    row("DecrementCounter", kCounted,                            Uint,    {},        on_receiver(Op::DecrementCounter)),
    row("Consume",          ObjectKind::ConsumeStructuredBuffer, Element, {},        Lowering::Consume),
    row("Append",           ObjectKind::AppendStructuredBuffer,  Void,    {Element}, Lowering::Append),
    row("Append",           kStreams,                            Void,    {Element}, Lowering::EmitVertex),
    row("RestartStrip",     kStreams,                            Void,    {},        Lowering::RestartStrip),

    // Sampler feedback.
    row("WriteSamplerFeedback",      kFeedback, Void, {Paired, Sampler, Uv, Clamp},           Lowering::Feedback, 5),
    row("WriteSamplerFeedbackBias",  kFeedback, Void, {Paired, Sampler, Uv, Bias, Clamp},     Lowering::Feedback, 5),
    row("WriteSamplerFeedbackGrad",  kFeedback, Void, {Paired, Sampler, Uv, Ddx, Ddy, Clamp}, Lowering::Feedback, 5),
    row("WriteSamplerFeedbackLevel", kFeedback, Void, {Paired, Sampler, Uv, Level},           Lowering::Feedback, 5),

    // Ray queries.
    row("TraceRayInline",               kQuery, Void, {Scene, Uint, Uint, Ray}, Lowering::TraceRayInline, 5),
    row("Proceed",                      kQuery, Bool, {}, on_receiver(Op::RayQueryProceed), 5),
    row("Abort",                        kQuery, Void, {}, on_receiver(Op::RayQueryAbort), 5),
    row("CommitNonOpaqueTriangleHit",   kQuery, Void, {}, on_receiver(Op::RayQueryCommitTriangle), 5),
    row("CommitProceduralPrimitiveHit", kQuery, Void, {Float}, on_receiver(Op::RayQueryCommitProcedural), 5),

    candidate("RayFlags",                                     Uint,     RayProperty::Flags),
    candidate("RayTMin",                                      Float,    RayProperty::TMin),
    candidate("WorldRayOrigin",                               Float3,   RayProperty::WorldOrigin),
    candidate("WorldRayDirection",                            Float3,   RayProperty::WorldDirection),
    candidate("CandidateType",                                Uint,     RayProperty::Status),
    candidate("CandidateTriangleRayT",                        Float,    RayProperty::T),
    candidate("CandidateProceduralPrimitiveNonOpaque",        Bool,     RayProperty::ProceduralNonOpaque),
    candidate("CandidateInstanceIndex",                       Uint,     RayProperty::InstanceIndex),
    candidate("CandidateInstanceID",                          Uint,     RayProperty::InstanceId),
    candidate("CandidateInstanceContributionToHitGroupIndex", Uint,     RayProperty::HitGroupContribution),
    candidate("CandidateGeometryIndex",                       Uint,     RayProperty::GeometryIndex),
    candidate("CandidatePrimitiveIndex",                      Uint,     RayProperty::PrimitiveIndex),
    candidate("CandidateObjectRayOrigin",                     Float3,   RayProperty::ObjectOrigin),
    candidate("CandidateObjectRayDirection",                  Float3,   RayProperty::ObjectDirection),
    candidate("CandidateObjectToWorld3x4",                    Float3x4, RayProperty::ObjectToWorld),
    candidate("CandidateObjectToWorld4x3",                    Float4x3, RayProperty::ObjectToWorld),
    candidate("CandidateWorldToObject3x4",                    Float3x4, RayProperty::WorldToObject),
    candidate("CandidateWorldToObject4x3",                    Float4x3, RayProperty::WorldToObject),
    candidate("CandidateTriangleBarycentrics",                Float2,   RayProperty::Barycentrics),
    candidate("CandidateTriangleFrontFace",                   Bool,     RayProperty::FrontFace),

    committed("CommittedStatus",                              Uint,     RayProperty::Status),
    committed("CommittedRayT",                                Float,    RayProperty::T),
    committed("CommittedInstanceIndex",                       Uint,     RayProperty::InstanceIndex),
    committed("CommittedInstanceID",                          Uint,     RayProperty::InstanceId),
    committed("CommittedInstanceContributionToHitGroupIndex", Uint,     RayProperty::HitGroupContribution),
    committed("CommittedGeometryIndex",                       Uint,     RayProperty::GeometryIndex),
    committed("CommittedPrimitiveIndex",                      Uint,     RayProperty::PrimitiveIndex),
    committed("CommittedObjectRayOrigin",                     Float3,   RayProperty::ObjectOrigin),
    committed("CommittedObjectRayDirection",                  Float3,   RayProperty::ObjectDirection),
    committed("CommittedObjectToWorld3x4",                    Float3x4, RayProperty::ObjectToWorld),
    committed("CommittedObjectToWorld4x3",                    Float4x3, RayProperty::ObjectToWorld),
    committed("CommittedWorldToObject3x4",                    Float3x4, RayProperty::WorldToObject),
    committed("CommittedWorldToObject4x3",                    Float4x3, RayProperty::WorldToObject),
    committed("CommittedTriangleBarycentrics",                Float2,   RayProperty::Barycentrics),
    committed("CommittedTriangleFrontFace",                   Bool,     RayProperty::FrontFace),

    // Hit objects.
    as_static(of_hit("MakeNop",      Hit,  {},                        Op::HitObjectNop)),
    as_static(of_hit("MakeMiss",     Hit,  {Uint, Uint, Ray},         Op::HitObjectMiss)),
    as_static(of_hit("FromRayQuery", Hit,  {Query},                   Op::HitObjectFromQuery)),
    as_static(of_hit("FromRayQuery", Hit,  {Query, Uint, AnyStruct},  Op::HitObjectFromQuery)),
    as_static(of_hit("Invoke",       Void, {Hit, inout(AnyStruct)},   Op::HitObjectInvoke)),
    as_static(of_hit("TraceRay", Hit, {Scene, Uint, Uint, Uint, Uint, Uint, Ray, inout(AnyStruct)}, Op::HitObjectTrace)),
    of_hit("GetAttributes",              Void, {out(AnyStruct)}, Op::HitObjectAttributes),
    of_hit("SetShaderTableIndex",        Void, {Uint},           Op::HitObjectWithRecord),
    of_hit("LoadLocalRootTableConstant", Uint, {Uint},           Op::HitObjectRootConstant),
    of_hit("IsMiss",                Bool,     HitProperty::IsMiss),
    of_hit("IsHit",                 Bool,     HitProperty::IsHit),
    of_hit("IsNop",                 Bool,     HitProperty::IsNop),
    of_hit("GetRayFlags",           Uint,     HitProperty::Flags),
    of_hit("GetRayTMin",            Float,    HitProperty::TMin),
    of_hit("GetRayTCurrent",        Float,    HitProperty::T),
    of_hit("GetWorldRayOrigin",     Float3,   HitProperty::WorldOrigin),
    of_hit("GetWorldRayDirection",  Float3,   HitProperty::WorldDirection),
    of_hit("GetObjectRayOrigin",    Float3,   HitProperty::ObjectOrigin),
    of_hit("GetObjectRayDirection", Float3,   HitProperty::ObjectDirection),
    of_hit("GetObjectToWorld3x4",   Float3x4, HitProperty::ObjectToWorld),
    of_hit("GetObjectToWorld4x3",   Float4x3, HitProperty::ObjectToWorld),
    of_hit("GetWorldToObject3x4",   Float3x4, HitProperty::WorldToObject),
    of_hit("GetWorldToObject4x3",   Float4x3, HitProperty::WorldToObject),
    of_hit("GetGeometryIndex",      Uint,     HitProperty::GeometryIndex),
    of_hit("GetInstanceIndex",      Uint,     HitProperty::InstanceIndex),
    of_hit("GetInstanceID",         Uint,     HitProperty::InstanceId),
    of_hit("GetPrimitiveIndex",     Uint,     HitProperty::PrimitiveIndex),
    of_hit("GetHitKind",            Uint,     HitProperty::HitKind),
    of_hit("GetShaderTableIndex",   Uint,     HitProperty::Record),

    // Work graphs.
    row("Get",            kOneRecord,                       Element, {},            Lowering::Record, 8),
    row("Get",            kGroupInputs | kOutputRecords,    Element, {maybe(Uint)}, Lowering::Record, 8),
    row("Count",          kCountedInputs,                   Uint,    {}, on_receiver(Op::RecordCount), 8),
    row("OutputComplete", kOutputRecords,                   Void,    {}, on_receiver(Op::CompleteRecords), 8),
    row("IsValid",        family(ObjectFamily::NodeOutput), Bool,    {}, on_output(Op::OutputExists), 8),
    row("FinishedCrossGroupSharing", ObjectKind::RWDispatchNodeInputRecord, Bool, {}, on_receiver(Op::FinishSharing), 8),
    row("GetThreadNodeOutputRecords", ObjectKind::NodeOutput, {Kind::ThreadRecords}, {Uint},
        on_output(Op::AllocateRecords, ir::RecordScope::Thread), 8),
    row("GetGroupNodeOutputRecords",  ObjectKind::NodeOutput, {Kind::GroupRecords},  {Uint},
        on_output(Op::AllocateRecords, ir::RecordScope::Group), 8),
    row("ThreadIncrementOutputCount", ObjectKind::EmptyNodeOutput, Void, {Uint},
        on_output(Op::CountOutputs, ir::RecordScope::Thread), 8),
    row("GroupIncrementOutputCount",  ObjectKind::EmptyNodeOutput, Void, {Uint},
        on_output(Op::CountOutputs, ir::RecordScope::Group), 8),

    // A raw buffer's atomics.
    raw("InterlockedAdd", {Uint, Uint, maybe(out(Uint))}, atomic(Op::AtomicAdd)),
    raw("InterlockedAnd", {Uint, Uint, maybe(out(Uint))}, atomic(Op::AtomicAnd)),
    raw("InterlockedOr",  {Uint, Uint, maybe(out(Uint))}, atomic(Op::AtomicOr)),
    raw("InterlockedXor", {Uint, Uint, maybe(out(Uint))}, atomic(Op::AtomicXor)),
    raw("InterlockedMin", {Uint, T, maybe(out(Uint))},    atomic(Op::AtomicSMin, Op::AtomicUMin), k32BitIntegers),
    raw("InterlockedMax", {Uint, T, maybe(out(Uint))},    atomic(Op::AtomicSMax, Op::AtomicUMax), k32BitIntegers),

    raw("InterlockedExchange",        {Uint, Uint, out(Uint)},       atomic(Op::AtomicExchange)),
    raw("InterlockedCompareStore",    {Uint, Uint, Uint},            kCompareExchange),
    raw("InterlockedCompareExchange", {Uint, Uint, Uint, out(Uint)}, kCompareExchange),

    raw("InterlockedAdd64", {Uint, Uint64, maybe(out(Uint64))}, atomic(Op::AtomicAdd)),
    raw("InterlockedAnd64", {Uint, Uint64, maybe(out(Uint64))}, atomic(Op::AtomicAnd)),
    raw("InterlockedOr64",  {Uint, Uint64, maybe(out(Uint64))}, atomic(Op::AtomicOr)),
    raw("InterlockedXor64", {Uint, Uint64, maybe(out(Uint64))}, atomic(Op::AtomicXor)),
    raw("InterlockedMin64", {Uint, T, maybe(out(Uint64))},      atomic(Op::AtomicSMin, Op::AtomicUMin), k64BitIntegers),
    raw("InterlockedMax64", {Uint, T, maybe(out(Uint64))},      atomic(Op::AtomicSMax, Op::AtomicUMax), k64BitIntegers),

    raw("InterlockedExchange64",        {Uint, Uint64, out(Uint64)},         atomic(Op::AtomicExchange)),
    raw("InterlockedCompareStore64",    {Uint, Uint64, Uint64},              kCompareExchange),
    raw("InterlockedCompareExchange64", {Uint, Uint64, Uint64, out(Uint64)}, kCompareExchange),

    raw("InterlockedExchangeFloat",               {Uint, Float, out(Float)},        atomic(Op::AtomicExchange)),
    raw("InterlockedCompareStoreFloatBitwise",    {Uint, Float, Float},             kCompareExchange),
    raw("InterlockedCompareExchangeFloatBitwise", {Uint, Float, Float, out(Float)}, kCompareExchange),
};
// clang-format on

constexpr NameIndex kMethodIndex(kMethods);

}  // namespace
}  // namespace sheen::hlsl::patterns

namespace sheen::hlsl {

std::span<const Intrinsic> find_methods(std::string_view name) { return patterns::kMethodIndex.find(name); }
std::span<const Intrinsic> all_methods() { return patterns::kMethods; }

PatternList parameters_of(const Intrinsic& intrinsic, const Type* receiver) {
  PatternList list;
  for (const Pattern& pattern : std::span{intrinsic.parameters.items, intrinsic.parameters.count}) {
    if (pattern.role == Role::Offset && info(receiver->object).shape().is_cube) continue;
    if (pattern.role == Role::Sampler && info(receiver->object).has_own_sampler) continue;
    list.resize(list.size() + (pattern.role == Role::Size ? info(receiver->object).extents() : 1), pattern);
  }
  return list;
}

}  // namespace sheen::hlsl
