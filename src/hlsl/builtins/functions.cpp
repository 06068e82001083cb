// The intrinsic functions.
#include "hlsl/builtins/intrinsics.h"
#include "hlsl/builtins/name_index.h"
#include "hlsl/builtins/patterns.h"

namespace sheen::hlsl::patterns {
namespace {

using namespace scalar_sets;
using enum Extent;
using enum ir::BarrierFlag;
using enum ir::Reduction;

// NOLINTBEGIN(readability-identifier-naming): the table should read as HLSL does.
constexpr Pattern Int16 = fixed(ScalarKind::Int16);
constexpr Pattern Uint16 = fixed(ScalarKind::Uint16);
constexpr Pattern Float16 = fixed(ScalarKind::Float16);
constexpr Pattern PackedInt8 = fixed(ScalarKind::PackedInt8);
constexpr Pattern PackedUint8 = fixed(ScalarKind::PackedUint8);
constexpr Pattern Half2 = vector(Float16, 2);
constexpr Pattern Int4 = vector(Int, 4);
constexpr Pattern UintN = vector(Uint, C);
constexpr Pattern T3 = vector(T, 3);
constexpr Pattern T4 = vector(T, 4);
constexpr Pattern TN = vector(T, C);
// A plural is a scalar, a vector or a matrix.
constexpr Pattern Ts = any_shape(T);
constexpr Pattern Bools = any_shape(Bool);
constexpr Pattern Ints = any_shape(Int);
constexpr Pattern Uints = any_shape(Uint);
constexpr Pattern Floats = any_shape(Float);
constexpr Pattern Doubles = any_shape(fixed(ScalarKind::Double));
constexpr Pattern WritableResource{Kind::WritableResource};

constexpr Pattern String{Kind::String};
constexpr Pattern Rest = maybe({Kind::Rest});
// NOLINTEND(readability-identifier-naming)

// Edge factors and inside scales; then rounded edge factors, and inside factors rounded and not.
constexpr Pattern kFactor = vector(Float, 1);
constexpr Patterns kTriangleFactors{Float3, kFactor, out(Float3), out(kFactor), out(kFactor)};
constexpr Patterns kQuadFactors{Float4, kFactor, out(Float4), out(Float2), out(Float2)};
constexpr Patterns kTwoAxisFactors{Float4, Float2, out(Float4), out(Float2), out(Float2)};
constexpr Patterns kIsolineFactors{kFactor, kFactor, out(kFactor), out(kFactor)};

constexpr Action each(Op op) { return {Lowering::Each, op}; }
constexpr Action each(Op for_float, Op for_signed, Op for_unsigned) {
  return {Lowering::Each, for_float, for_signed, for_unsigned};
}
constexpr Action whole(Op op) { return {Lowering::Whole, op}; }
constexpr Action reduce(Op op, ir::Reduction reduction) { return Action{Lowering::Reduce, op}.with(reduction); }
constexpr Action barrier(ir::BarrierFlags flags) { return Action{Lowering::Barrier}.with(flags.bits()); }
constexpr Action kQuadSwap{Lowering::EachWith, Op::QuadSwap};
constexpr Action kReorder{Lowering::HitObject, Op::ReorderThread};
constexpr Action kFactors{Lowering::TessellationFactors};

constexpr Intrinsic row(std::string_view name, ScalarSet generic, Pattern result, const Patterns& parameters,
                        Action action, uint8_t least_minor = 0) {
  return {name, {}, result, parameters, action, least_minor, generic};
}

// clang-format off
constexpr Intrinsic kFunctions[] = {
    // Maths on each component.
    row("acos",       kReals,    Ts,    {Ts},                   each(Op::Acos)),
    row("asin",       kReals,    Ts,    {Ts},                   each(Op::Asin)),
    row("atan",       kReals,    Ts,    {Ts},                   each(Op::Atan)),
    row("ceil",       kReals,    Ts,    {Ts},                   each(Op::Ceil)),
    row("cos",        kReals,    Ts,    {Ts},                   each(Op::Cos)),
    row("cosh",       kReals,    Ts,    {Ts},                   each(Op::Cosh)),
    row("exp",        kReals,    Ts,    {Ts},                   each(Op::Exp)),
    row("exp2",       kReals,    Ts,    {Ts},                   each(Op::Exp2)),
    row("floor",      kReals,    Ts,    {Ts},                   each(Op::Floor)),
    row("frac",       kReals,    Ts,    {Ts},                   each(Op::Frac)),
    row("log",        kReals,    Ts,    {Ts},                   each(Op::Log)),
    row("log2",       kReals,    Ts,    {Ts},                   each(Op::Log2)),
    row("round",      kReals,    Ts,    {Ts},                   each(Op::Round)),
    row("rsqrt",      kReals,    Ts,    {Ts},                   each(Op::Rsqrt)),
    row("sin",        kReals,    Ts,    {Ts},                   each(Op::Sin)),
    row("sinh",       kReals,    Ts,    {Ts},                   each(Op::Sinh)),
    row("sqrt",       kReals,    Ts,    {Ts},                   each(Op::Sqrt)),
    row("tan",        kReals,    Ts,    {Ts},                   each(Op::Tan)),
    row("tanh",       kReals,    Ts,    {Ts},                   each(Op::Tanh)),
    row("trunc",      kReals,    Ts,    {Ts},                   each(Op::Trunc)),
    row("atan2",      kReals,    Ts,    {Ts, Ts},               each(Op::Atan2)),
    row("fmod",       kReals,    Ts,    {Ts, Ts},               each(Op::Fmod)),
    row("pow",        kReals,    Ts,    {Ts, Ts},               Lowering::Power),
    row("step",       kReals,    Ts,    {Ts, Ts},               each(Op::Step)),
    row("lerp",       kReals,    Ts,    {Ts, Ts, Ts},           each(Op::Lerp)),
    row("smoothstep", kReals,    Ts,    {Ts, Ts, Ts},           each(Op::SmoothStep)),
    row("saturate",   kAllReals, Ts,    {Ts},                   each(Op::Saturate)),
    row("fma",        kDouble,   Ts,    {Ts, Ts, Ts},           each(Op::Fma)),
    row("isfinite",   kReals,    Bools, {Ts},                   each(Op::IsFinite)),
    row("isinf",      kReals,    Bools, {Ts},                   each(Op::IsInf)),
    row("isnan",      kReals,    Bools, {Ts},                   each(Op::IsNan)),
    row("isnormal",   kReals,    Bools, {Ts},                   Lowering::IsNormal),
    row("degrees",    kReals,    Ts,    {Ts},                   Lowering::Degrees),
    row("radians",    kReals,    Ts,    {Ts},                   Lowering::Radians),
    row("log10",      kReals,    Ts,    {Ts},                   Lowering::Log10),
    row("rcp",        kAllReals, Ts,    {Ts},                   Lowering::Reciprocal),
    row("ldexp",      kReals,    Ts,    {Ts, Ts},               Lowering::Ldexp),
    row("frexp",      kFloat,    Ts,    {Ts, out(Ts)},          Lowering::Frexp),
    row("modf",       kReals,    Ts,    {Ts, out(Ts)},          Lowering::Modf),
    row("sincos",     kReals,    Void,  {Ts, out(Ts), out(Ts)}, Lowering::SinCos),

    row("abs",   kNumbers, Ts,   {Ts},         each(Op::FAbs, Op::SAbs, Op::Nop)),
    row("min",   kNumbers, Ts,   {Ts, Ts},     each(Op::FMin, Op::SMin, Op::UMin)),
    row("max",   kNumbers, Ts,   {Ts, Ts},     each(Op::FMax, Op::SMax, Op::UMax)),
    row("clamp", kNumbers, Ts,   {Ts, Ts, Ts}, each(Op::FClamp, Op::SClamp, Op::UClamp)),
    row("mad",   kNumbers, Ts,   {Ts, Ts, Ts}, each(Op::FMad, Op::SMad, Op::UMad)),
    row("sign",  kNumbers, Ints, {Ts},         Lowering::Sign),

    // Logic.
    row("all",    kAnything, Bool,       {Ts},                           {Lowering::AnyOrAll, Op::All}),
    row("any",    kAnything, Bool,       {Ts},                           {Lowering::AnyOrAll, Op::Any}),
    row("and",    kNone,     Bools,      {Bools, Bools},                 each(Op::And)),
    row("or",     kNone,     Bools,      {Bools, Bools},                 each(Op::Or)),
    row("select", kAnything, Ts,         {Bools, Ts, Ts},                each(Op::Select)),
    row("select", kNone,     AnySampler, {Bool, AnySampler, AnySampler}, Lowering::SelectObject),

    // Bits.
    row("countbits",    kIntegers, Uints, {Ts}, each(Op::CountBits)),
    row("firstbitlow",  kIntegers, Uints, {Ts}, each(Op::FirstBitLow)),
    row("firstbithigh", kIntegers, Uints, {Ts}, each(Op::Nop, Op::SFirstBitHigh, Op::UFirstBitHigh)),
    row("reversebits",  kIntegers, Ts,    {Ts}, each(Op::ReverseBits)),

    row("asfloat",   k32Bits, Floats,             {Ts},                              Lowering::Bitcast),
    row("asint",     k32Bits, Ints,               {Ts},                              Lowering::Bitcast),
    row("asuint",    k32Bits, Uints,              {Ts},                              Lowering::Bitcast),
    row("asuint",    kNone,   Void,               {Doubles, out(Uints), out(Uints)}, Lowering::SplitDouble),
    row("asdouble",  kNone,   Doubles,            {Uints, Uints},                    Lowering::MakeDouble),
    row("asfloat16", k16Bits, any_shape(Float16), {Ts},                              Lowering::Bitcast),
    row("asint16",   k16Bits, any_shape(Int16),   {Ts},                              Lowering::Bitcast),
    row("asuint16",  k16Bits, any_shape(Uint16),  {Ts},                              Lowering::Bitcast),
    row("f16tof32",  kNone,   Floats,             {Uints},                           each(Op::F16ToF32)),
    row("f32tof16",  kNone,   Uints,              {Floats},                          each(Op::F32ToF16)),

    // Packed arithmetic.
    row("AddUint64",        kNone,      UintN,             {UintN, UintN},        Lowering::AddUint64),
    row("D3DCOLORtoUBYTE4", kNone,      Int4,              {Float4},              Lowering::ColorToBytes),
    row("msad4",            kNone,      Uint4,             {Uint, Uint2, Uint4},  Lowering::Msad4),
    row("dot2add",          kNone,      Float,             {Half2, Half2, Float}, whole(Op::Dot2AddHalf), 4),
    row("dot4add_i8packed", kNone,      Int,               {Uint, Uint, Int},     whole(Op::Dot4AddS8), 4),
    row("dot4add_u8packed", kNone,      Uint,              {Uint, Uint, Uint},    whole(Op::Dot4AddU8), 4),
    row("pack_s8",          kPackable,  PackedInt8,        {T4},                  whole(Op::Pack8), 6),
    row("pack_u8",          kPackable,  PackedUint8,       {T4},                  whole(Op::Pack8), 6),
    row("pack_clamp_s8",    kClampable, PackedInt8,        {T4},                  whole(Op::PackClampS8), 6),
    row("pack_clamp_u8",    kClampable, PackedUint8,       {T4},                  whole(Op::PackClampU8), 6),
    row("unpack_s8s16",     kNone,      vector(Int16, 4),  {PackedInt8},          whole(Op::UnpackS8), 6),
    row("unpack_s8s32",     kNone,      Int4,              {PackedInt8},          whole(Op::UnpackS8), 6),
    row("unpack_u8u16",     kNone,      vector(Uint16, 4), {PackedUint8},         whole(Op::UnpackU8), 6),
    row("unpack_u8u32",     kNone,      Uint4,             {PackedUint8},         whole(Op::UnpackU8), 6),

    // Vectors.
    row("dot",         kNumbers, T,  {TN, TN},     Lowering::Dot),
    row("length",      kReals,   T,  {TN},         Lowering::Length),
    row("distance",    kReals,   T,  {TN, TN},     Lowering::Distance),
    row("cross",       kReals,   T3, {T3, T3},     whole(Op::Cross)),
    row("normalize",   kReals,   TN, {TN},         {Lowering::Geometric, Op::Normalize}),
    row("reflect",     kReals,   TN, {TN, TN},     {Lowering::Geometric, Op::Reflect}),
    row("refract",     kReals,   TN, {TN, TN, T},  {Lowering::Geometric, Op::Refract}),
    row("faceforward", kReals,   TN, {TN, TN, TN}, Lowering::FaceForward),
    row("dst",         kNumbers, T4, {T4, T4},     Lowering::Dst),
    row("lit",         kReals,   T4, {T, T, T},    Lowering::Lit),

    // Matrices.
    row("determinant", kReals,    T,               {matrix(T, R, R)},                  Lowering::Determinant),
    row("transpose",   kAnything, matrix(T, C, R), {matrix(T, R, C)},                  Lowering::Transpose),
    row("mul",         kNumbers,  Ts,              {T, Ts},                            Lowering::Mul),
    row("mul",         kNumbers,  Ts,              {Ts, T},                            Lowering::Mul),
    row("mul",         kNumbers,  T,               {vector(T, K), vector(T, K)},       Lowering::Mul),
    row("mul",         kNumbers,  vector(T, C),    {vector(T, K), matrix(T, K, C)},    Lowering::Mul),
    row("mul",         kNumbers,  vector(T, R),    {matrix(T, R, K), vector(T, K)},    Lowering::Mul),
    row("mul",         kNumbers,  matrix(T, R, C), {matrix(T, R, K), matrix(T, K, C)}, Lowering::Mul),

    // Pixels.
    row("ddx",                           kReals,   Ts,     {Ts},       each(Op::Ddx)),
    row("ddy",                           kReals,   Ts,     {Ts},       each(Op::Ddy)),
    row("ddx_coarse",                    kReals,   Ts,     {Ts},       each(Op::DdxCoarse)),
    row("ddy_coarse",                    kReals,   Ts,     {Ts},       each(Op::DdyCoarse)),
    row("ddx_fine",                      kReals,   Ts,     {Ts},       each(Op::DdxFine)),
    row("ddy_fine",                      kReals,   Ts,     {Ts},       each(Op::DdyFine)),
    row("fwidth",                        kReals,   Ts,     {Ts},       each(Op::Fwidth)),
    row("clip",                          kNone,    Void,   {Floats},   Lowering::Clip),
    row("IsHelperLane",                  kNone,    Bool,   {},         whole(Op::IsHelperLane)),
    row("EvaluateAttributeCentroid",     kNumbers, Ts,     {Ts},       each(Op::EvaluateCentroid)),
    row("EvaluateAttributeAtSample",     kNumbers, Ts,     {Ts, Uint}, each(Op::EvaluateSample)),
    row("EvaluateAttributeSnapped",      kNumbers, Ts,     {Ts, Int2}, each(Op::EvaluateSnapped)),
    row("GetAttributeAtVertex",          kNumbers, Ts,     {Ts, Uint}, each(Op::AttributeAtVertex), 1),
    row("GetRenderTargetSampleCount",    kNone,    Uint,   {},         {Lowering::OnReceiver, Op::SampleCount}),
    row("GetRenderTargetSamplePosition", kNone,    Float2, {Int},      {Lowering::OnReceiver, Op::SamplePosition}),

    // Resources.
    row("NonUniformResourceIndex", kAnything, Ts,   {Ts},       each(Op::NonUniform)),
    row("CheckAccessFullyMapped",  kNone,     Bool, {OnlyUint}, whole(Op::IsResident)),

    // Atomics.
    row("InterlockedAdd", kAtomics, Void, {inout(T), AsT, maybe(out(AsT))}, atomic(Op::AtomicAdd)),
    row("InterlockedAnd", kAtomics, Void, {inout(T), AsT, maybe(out(AsT))}, atomic(Op::AtomicAnd)),
    row("InterlockedOr",  kAtomics, Void, {inout(T), AsT, maybe(out(AsT))}, atomic(Op::AtomicOr)),
    row("InterlockedXor", kAtomics, Void, {inout(T), AsT, maybe(out(AsT))}, atomic(Op::AtomicXor)),
    row("InterlockedMin", kAtomics, Void, {inout(T), AsT, maybe(out(AsT))}, atomic(Op::AtomicSMin, Op::AtomicUMin)),
    row("InterlockedMax", kAtomics, Void, {inout(T), AsT, maybe(out(AsT))}, atomic(Op::AtomicSMax, Op::AtomicUMax)),

    row("InterlockedExchange", kExchangeable, Void, {inout(T), AsT, out(AsT)}, atomic(Op::AtomicExchange)),
    row("InterlockedCompareStore", kAtomics, Void, {inout(T), AsT, AsT}, kCompareExchange),
    row("InterlockedCompareExchange", kAtomics, Void, {inout(T), AsT, AsT, out(AsT)}, kCompareExchange),
    row("InterlockedCompareStoreFloatBitwise", kOnlyFloat, Void, {inout(T), AsT, AsT}, kCompareExchange),
    row("InterlockedCompareExchangeFloatBitwise", kOnlyFloat, Void, {inout(T), AsT, AsT, out(AsT)}, kCompareExchange),

    // Barriers.
    row("GroupMemoryBarrier",               kNone, Void, {}, barrier(WorkgroupMemory)),
    row("DeviceMemoryBarrier",              kNone, Void, {}, barrier(DeviceMemory)),
    row("AllMemoryBarrier",                 kNone, Void, {}, barrier({WorkgroupMemory, DeviceMemory})),
    row("GroupMemoryBarrierWithGroupSync",  kNone, Void, {}, barrier({WorkgroupMemory, SyncGroup})),
    row("DeviceMemoryBarrierWithGroupSync", kNone, Void, {}, barrier({DeviceMemory, SyncGroup})),
    row("AllMemoryBarrierWithGroupSync",    kNone, Void, {}, barrier({WorkgroupMemory, DeviceMemory, SyncGroup})),

    row("Barrier", kNone, Void, {Uint, Uint},             Lowering::ScopedBarrier, 8),
    row("Barrier", kNone, Void, {WritableResource, Uint}, Lowering::ScopedBarrier, 8),
    row("GetRemainingRecursionLevels", kNone, Uint, {}, {Lowering::Whole, Op::RecursionLevels}, 8),

    // Waves.
    row("WaveGetLaneIndex",         kNone,     Uint,  {},            whole(Op::WaveLaneIndex)),
    row("WaveGetLaneCount",         kNone,     Uint,  {},            whole(Op::WaveLaneCount)),
    row("WaveIsFirstLane",          kNone,     Bool,  {},            whole(Op::WaveIsFirstLane)),
    row("WaveActiveAnyTrue",        kNone,     Bool,  {Bool},        whole(Op::WaveAny)),
    row("WaveActiveAllTrue",        kNone,     Bool,  {Bool},        whole(Op::WaveAll)),
    row("WaveActiveBallot",         kNone,     Uint4, {Bool},        whole(Op::WaveBallot)),
    row("WaveActiveCountBits",      kNone,     Uint,  {Bool},        whole(Op::WaveCountBits)),
    row("WavePrefixCountBits",      kNone,     Uint,  {Bool},        whole(Op::WavePrefixCountBits)),
    row("WaveActiveAllEqual",       kAnything, Bools, {Ts},          each(Op::WaveAllEqual)),
    row("WaveReadLaneFirst",        kAnything, Ts,    {Ts},          each(Op::WaveReadFirst)),
    row("WaveReadLaneAt",           kAnything, Ts,    {Ts, Uint},    each(Op::WaveReadLane)),
    row("WaveActiveSum",            kNumbers,  Ts,    {Ts},          reduce(Op::WaveReduce, Sum)),
    row("WaveActiveProduct",        kNumbers,  Ts,    {Ts},          reduce(Op::WaveReduce, Product)),
    row("WaveActiveMin",            kNumbers,  Ts,    {Ts},          reduce(Op::WaveReduce, SMin)),
    row("WaveActiveMax",            kNumbers,  Ts,    {Ts},          reduce(Op::WaveReduce, SMax)),
    row("WaveActiveBitAnd",         kUnsigned, Ts,    {Ts},          reduce(Op::WaveReduce, And)),
    row("WaveActiveBitOr",          kUnsigned, Ts,    {Ts},          reduce(Op::WaveReduce, Or)),
    row("WaveActiveBitXor",         kUnsigned, Ts,    {Ts},          reduce(Op::WaveReduce, Xor)),
    row("WavePrefixSum",            kNumbers,  Ts,    {Ts},          reduce(Op::WavePrefix, Sum)),
    row("WavePrefixProduct",        kNumbers,  Ts,    {Ts},          reduce(Op::WavePrefix, Product)),
    row("WaveMatch",                kNumbers,  Uint4, {Ts},          Lowering::WaveMatch, 5),
    row("WaveMultiPrefixSum",       kNumbers,  Ts,    {Ts, Uint4},   reduce(Op::WaveMultiPrefix, Sum), 5),
    row("WaveMultiPrefixProduct",   kNumbers,  Ts,    {Ts, Uint4},   reduce(Op::WaveMultiPrefix, Product), 5),
    row("WaveMultiPrefixBitAnd",    kIntegers, Ts,    {Ts, Uint4},   reduce(Op::WaveMultiPrefix, And), 5),
    row("WaveMultiPrefixBitOr",     kIntegers, Ts,    {Ts, Uint4},   reduce(Op::WaveMultiPrefix, Or), 5),
    row("WaveMultiPrefixBitXor",    kIntegers, Ts,    {Ts, Uint4},   reduce(Op::WaveMultiPrefix, Xor), 5),
    row("WaveMultiPrefixCountBits", kNone,     Uint,  {Bool, Uint4}, whole(Op::WaveMultiPrefixCountBits), 5),

    // Quads.
    row("QuadReadLaneAt",         kNumbers, Ts,   {Ts, Uint}, each(Op::QuadReadLane)),
    row("QuadReadAcrossX",        kNumbers, Ts,   {Ts},       kQuadSwap.with(0)),
    row("QuadReadAcrossY",        kNumbers, Ts,   {Ts},       kQuadSwap.with(1)),
    row("QuadReadAcrossDiagonal", kNumbers, Ts,   {Ts},       kQuadSwap.with(2)),
    row("QuadAny",                kNone,    Bool, {Bool},     whole(Op::QuadAny)),
    row("QuadAll",                kNone,    Bool, {Bool},     whole(Op::QuadAll)),

    // Tessellation.
    row("ProcessTriTessFactorsAvg",    kNone, Void, kTriangleFactors, kFactors.with(EdgeSummary::Average)),
    row("ProcessTriTessFactorsMin",    kNone, Void, kTriangleFactors, kFactors.with(EdgeSummary::Least)),
    row("ProcessTriTessFactorsMax",    kNone, Void, kTriangleFactors, kFactors.with(EdgeSummary::Greatest)),
    row("ProcessQuadTessFactorsAvg",   kNone, Void, kQuadFactors,     kFactors.with(EdgeSummary::Average)),
    row("ProcessQuadTessFactorsMin",   kNone, Void, kQuadFactors,     kFactors.with(EdgeSummary::Least)),
    row("ProcessQuadTessFactorsMax",   kNone, Void, kQuadFactors,     kFactors.with(EdgeSummary::Greatest)),
    row("Process2DQuadTessFactorsAvg", kNone, Void, kTwoAxisFactors,  kFactors.with(EdgeSummary::Average)),
    row("Process2DQuadTessFactorsMin", kNone, Void, kTwoAxisFactors,  kFactors.with(EdgeSummary::Least)),
    row("Process2DQuadTessFactorsMax", kNone, Void, kTwoAxisFactors,  kFactors.with(EdgeSummary::Greatest)),
    row("ProcessIsolineTessFactors",   kNone, Void, kIsolineFactors,  Lowering::IsolineFactors),

    // Debugging.
    row("printf",      kNone, Void, {String, Rest}, Lowering::Print),
    row("abort",       kNone, Void, {},             Lowering::Never),
    row("source_mark", kNone, Void, {},             Lowering::Never),

    // Ray-tracing and mesh stages.
    row("TraceRay", kNone, Void, {Scene, Uint, Uint, Uint, Uint, Uint, Ray, inout(AnyStruct)}, {Lowering::HandOver, Op::TraceRay}),
    row("ReportHit", kNone, Bool, {Float, Uint, AnyStruct}, {Lowering::HandOver, Op::ReportHit}),
    row("CallShader", kNone, Void, {Uint, inout(AnyStruct)}, {Lowering::HandOver, Op::CallShader}),
    row("MaybeReorderThread", kNone, Void, {Hit},             kReorder, 9),  // In the namespace `dx`.
    row("MaybeReorderThread", kNone, Void, {Uint, Uint},      kReorder, 9),
    row("MaybeReorderThread", kNone, Void, {Hit, Uint, Uint}, kReorder, 9),
    row("DispatchMesh", kNone, Void, {Uint, Uint, Uint, AnyStruct}, Lowering::DispatchMesh),
    row("SetMeshOutputCounts", kNone, Void, {Uint, Uint}, Lowering::SetMeshCounts),

    row("IgnoreHit",              kNone, Void,     {}, {Lowering::EndShader, Op::IgnoreHit}),
    row("AcceptHitAndEndSearch",  kNone, Void,     {}, {Lowering::EndShader, Op::AcceptHit}),
    row("DispatchRaysIndex",      kNone, Uint3,    {}, ray_value(ir::RayValue::LaunchIndex)),
    row("DispatchRaysDimensions", kNone, Uint3,    {}, ray_value(ir::RayValue::LaunchSize)),
    row("WorldRayOrigin",         kNone, Float3,   {}, ray_value(ir::RayValue::WorldOrigin)),
    row("WorldRayDirection",      kNone, Float3,   {}, ray_value(ir::RayValue::WorldDirection)),
    row("ObjectRayOrigin",        kNone, Float3,   {}, ray_value(ir::RayValue::ObjectOrigin)),
    row("ObjectRayDirection",     kNone, Float3,   {}, ray_value(ir::RayValue::ObjectDirection)),
    row("RayTMin",                kNone, Float,    {}, ray_value(ir::RayValue::TMin)),
    row("RayTCurrent",            kNone, Float,    {}, ray_value(ir::RayValue::T)),
    row("PrimitiveIndex",         kNone, Uint,     {}, ray_value(ir::RayValue::PrimitiveIndex)),
    row("InstanceID",             kNone, Uint,     {}, ray_value(ir::RayValue::InstanceId)),
    row("InstanceIndex",          kNone, Uint,     {}, ray_value(ir::RayValue::InstanceIndex)),
    row("GeometryIndex",          kNone, Uint,     {}, ray_value(ir::RayValue::GeometryIndex)),
    row("HitKind",                kNone, Uint,     {}, ray_value(ir::RayValue::HitKind)),
    row("RayFlags",               kNone, Uint,     {}, ray_value(ir::RayValue::Flags)),
    row("ObjectToWorld",          kNone, Float3x4, {}, ray_value(ir::RayValue::ObjectToWorld)),
    row("ObjectToWorld3x4",       kNone, Float3x4, {}, ray_value(ir::RayValue::ObjectToWorld)),
    row("WorldToObject",          kNone, Float3x4, {}, ray_value(ir::RayValue::WorldToObject)),
    row("WorldToObject3x4",       kNone, Float3x4, {}, ray_value(ir::RayValue::WorldToObject)),
    row("ObjectToWorld4x3",       kNone, Float4x3, {}, ray_value(ir::RayValue::ObjectToWorld)),
    row("WorldToObject4x3",       kNone, Float4x3, {}, ray_value(ir::RayValue::WorldToObject)),
};
// clang-format on

constexpr NameIndex kFunctionIndex(kFunctions);

}  // namespace
}  // namespace sheen::hlsl::patterns

namespace sheen::hlsl {

std::span<const Intrinsic> find_functions(std::string_view name) { return patterns::kFunctionIndex.find(name); }
std::span<const Intrinsic> all_functions() { return patterns::kFunctions; }

}  // namespace sheen::hlsl
