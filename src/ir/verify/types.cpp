// The type rules: a signature says what each operand may be alone, and a relation how they must agree.
#include <algorithm>
#include <array>

#include "base/format.h"
#include "ir/text.h"
#include "ir/verify/checks.h"

namespace sheen::ir::verifier {
namespace {

using enum Op;
using enum Scalar;
using enum TypeKind;

// What may stand in one place of a signature.
struct Slot {
  std::string_view description;  // Empty past the last operand.
  Flags<TypeKind> kinds;         // Empty for any.
  Flags<ir::Scalar> scalars;     // Likewise.
  uint32_t count = 0;            // Zero for any.
  bool is_constant = false;
  bool is_optional = false;
  bool repeats = false;  // Any number of times.
};

constexpr Slot optional(Slot slot) {
  slot.is_optional = true;
  return slot;
}
constexpr Slot many(Slot slot) {
  slot.repeats = true;
  return slot;
}

constexpr Flags<TypeKind> kOne{TypeKind::Scalar};
constexpr Flags<TypeKind> kSome{TypeKind::Scalar, Vector};
constexpr Flags<ir::Scalar> kIntegral{U16, U32, U64, MinU16};
constexpr Flags<ir::Scalar> kReal{F16, F32, F64, MinF16};

constexpr Slot kAny{"anything"};
constexpr Slot kNothing{"void", Void};
constexpr Slot kScalar{"a scalar", kOne};
constexpr Slot kNumeric{"a scalar or vector", kSome};
constexpr Slot kFlag{"a bool", kOne, Bool};
constexpr Slot kFlags{"bools", kSome, Bool};
constexpr Slot kInteger{"an integer", kOne, kIntegral};
constexpr Slot kIntegers{"integers", kSome, kIntegral};
constexpr Slot kBits{"integers or bools", kSome, kIntegral | Bool};
constexpr Slot kFloat{"a float", kOne, kReal};
constexpr Slot kFloats{"floats", kSome, kReal};
constexpr Slot kFloatVector{"a float vector", Vector, kReal};
constexpr Slot kFloatMatrix{"a float matrix", Matrix, kReal};
constexpr Slot kWord{"a u32", kOne, U32};
constexpr Slot kWords{"u32s", kSome, U32};
constexpr Slot kWord2{"a u32x2", Vector, U32, 2};
constexpr Slot kWord4{"a u32x4", Vector, U32, 4};
constexpr Slot kInteger4{"four integers", Vector, kIntegral, 4};
constexpr Slot kSingle{"an f32", kOne, F32};
constexpr Slot kSingles{"f32s", kSome, F32};
constexpr Slot kSingle2{"an f32x2", Vector, F32, 2};
constexpr Slot kSingle3{"an f32x3", Vector, F32, 3};
constexpr Slot kHalf2{"two halves", Vector, {F16, MinF16, F32}, 2};
constexpr Slot kDouble{"an f64", kOne, F64};
constexpr Slot kImmediate{"a constant", kOne, {U32, Bool}, 0, true};
constexpr Slot kComposite{"a composite", {Vector, Matrix, Array, Struct}};
constexpr Slot kArray{"an array", Array};
constexpr Slot kPointer{"a pointer", Pointer};
constexpr Slot kHandle{"a handle", Resource};
constexpr Slot kHandleOrPointer{"a handle or a pointer", {Resource, Pointer}};
constexpr Slot kQuery{"a ray query", RayQuery};
constexpr Slot kHit{"a hit object", HitObject};
constexpr Slot kOffset = optional(kIntegers);

// Holds for the operations from `first` to `last` in ops.def. The first row that has an operation counts.
struct Signature {
  Op first;
  Op last;
  Slot result;
  std::array<Slot, SampleOperand::Count + 1> operands;
};

constexpr auto sample_operands(Slot extra = {}) {
  return std::to_array({kHandle, kHandle, kFloats, kOffset, optional(kFloat), optional(kFloat), optional(kFloat),
                        optional(kFloats), optional(kFloats), optional(kFloat), extra});
}

constexpr Signature kSignatures[] = {
    {Call, Call, kAny, {kImmediate, many(kAny)}},
    {Construct, Construct, kComposite, {many(kAny)}},
    {Extract, Extract, kAny, {kComposite, kWord}},
    {Interleave, Interleave, kArray, {many(kArray)}},
    {Zip, Zip, kPointer, {many(kPointer)}},
    {Variable, Variable, kPointer, {}},
    {Access, Access, kPointer, {kPointer, kWord}},
    {Load, Load, kAny, {kPointer}},
    {Store, Store, kNothing, {kPointer, kAny}},
    {AtomicAdd, AtomicUMax, kInteger, {kPointer, kInteger}},
    {AtomicExchange, AtomicExchange, kScalar, {kPointer, kScalar}},
    {AtomicCompareExchange, AtomicCompareExchange, kScalar, {kPointer, kScalar, kScalar}},
    {Barrier, Barrier, kNothing, {kImmediate}},
    {Precise, Precise, kAny, {kAny}},
    {NonUniform, NonUniform, kNumeric, {kNumeric}},

    {And, Not, kBits, {many(kBits)}},
    {CountBits, SFirstBitHigh, kWords, {kIntegers}},
    {Add, ReverseBits, kIntegers, {many(kIntegers)}},
    {Eq, Ne, kFlags, {many(kBits)}},
    {SLt, ULe, kFlags, {many(kIntegers)}},
    {Select, Select, kAny, {kFlags, kAny, kAny}},
    {FAdd, Tanh, kFloats, {many(kFloats)}},
    {FEq, IsFinite, kFlags, {many(kFloats)}},
    {FDot, FDot, kFloat, {kFloatVector, kFloatVector}},

    {UConvert, UConvert, kIntegers, {kBits}},
    {SConvert, SConvert, kIntegers, {kIntegers}},
    {FConvert, FConvert, kFloats, {kFloats}},
    {FToS, FToU, kIntegers, {kFloats}},
    {SToF, SToF, kFloats, {kIntegers}},
    {UToF, UToF, kFloats, {kBits}},
    {Bitcast, Bitcast, kNumeric, {kNumeric}},
    {F32ToF16, F32ToF16, kWords, {kSingles}},
    {F16ToF32, F16ToF32, kSingles, {kWords}},
    {MakeDouble, MakeDouble, kDouble, {kWord, kWord}},
    {SplitDouble, SplitDouble, kWord2, {kDouble}},

    {SAbs, SSign, kIntegers, {kIntegers}},
    {SClamp, UClamp, kIntegers, {many(kIntegers)}},
    {FSign, Atan2, kFloats, {many(kFloats)}},
    {Any, All, kFlag, {kFlags}},
    {Length, Length, kFloat, {kFloatVector}},
    {Normalize, Normalize, kFloatVector, {kFloatVector}},
    {Cross, Reflect, kFloatVector, {kFloatVector, kFloatVector}},
    {Refract, Refract, kFloatVector, {kFloatVector, kFloatVector, kFloat}},
    {Fwidth, Fwidth, kFloats, {kFloats}},
    {MatrixTimesVector, MatrixTimesVector, kFloatVector, {kFloatMatrix, kFloatVector}},
    {VectorTimesMatrix, VectorTimesMatrix, kFloatVector, {kFloatVector, kFloatMatrix}},
    {MatrixTimesMatrix, MatrixTimesMatrix, kFloatMatrix, {kFloatMatrix, kFloatMatrix}},
    {Transpose, Transpose, kFloatMatrix, {kFloatMatrix}},
    {Determinant, Determinant, kFloat, {kFloatMatrix}},
    {Dot2AddHalf, Dot2AddHalf, kSingle, {kHalf2, kHalf2, kSingle}},
    {Msad, Dot4AddU8, kWords, {many(kWords)}},
    {UnpackS8, UnpackU8, kInteger4, {kWord}},
    {Pack8, PackClampU8, kWord, {kInteger4}},

    {HeapHandle, HeapHandle, kHandle, {kWord}},
    {Contents, Contents, kPointer, {kHandle}},
    {RawPointer, RawPointer, kPointer, {kHandleOrPointer, kWord}},
    {TexelPointer, TexelPointer, kPointer, {kHandle, kWords, optional(kWord)}},
    {TexelLoad, TexelLoad, kNumeric, {kHandle, optional(kWords), optional(kWord), kOffset}},
    {TexelStore, TexelStore, kNothing, {kHandle, kWords, optional(kWord), kNumeric}},
    {Sample, SampleExplicit, kNumeric, sample_operands()},
    {Gather, Gather, kNumeric, {kHandle, kHandle, kFloats, kOffset, optional(kFloat), kImmediate}},
    {GatherRaw, GatherRaw, kInteger4, {kHandle, kHandle, kFloats, kOffset}},
    {Residency, Residency, kWord, {kAny}},
    {IsResident, IsResident, kFlag, {kWord}},
    {LevelOfDetail, LevelOfDetail, kFloat, {kHandle, kHandle, kFloats, kImmediate}},
    {Size, Size, kWords, {kHandle, optional(kWord)}},
    {SampleCount, SampleCount, kWord, {optional(kHandle)}},
    {SamplePosition, SamplePosition, kSingle2, {optional(kHandle), kWord}},
    {MipCount, DecrementCounter, kWord, {kHandle}},
    {WriteFeedback, WriteFeedback, kNothing, sample_operands(kHandle)},

    {Discard, Discard, kNothing, {kFlag}},
    {IsHelperLane, IsHelperLane, kFlag, {}},
    {DdxCoarse, Ddy, kFloats, {kFloats}},
    {EvaluateCentroid, EvaluateCentroid, kNumeric, {kAny}},
    {EvaluateSnapped, EvaluateSnapped, kNumeric, {kAny, kWord2}},
    {EvaluateSample, AttributeAtVertex, kNumeric, {kAny, kWord}},
    {EmitVertex, EndPrimitive, kNothing, {kImmediate}},
    {SetMeshCounts, SetMeshCounts, kNothing, {kWord, kWord}},
    {DispatchMesh, DispatchMesh, kNothing, {kWord, kWord, kWord, kPointer}},
    {ScopedBarrier, ScopedBarrier, kNothing, {kAny, kImmediate}},
    {Print, Print, kNothing, {kImmediate, many(kAny)}},

    {WaveLaneIndex, WaveLaneCount, kWord, {}},
    {WaveIsFirstLane, WaveIsFirstLane, kFlag, {}},
    {WaveAny, WaveAll, kFlags, {kFlags}},
    {WaveAllEqual, WaveAllEqual, kFlags, {kNumeric}},
    {WaveBallot, WaveBallot, kWord4, {kFlag}},
    {WaveCountBits, WavePrefixCountBits, kWords, {kFlags}},
    {WaveReadFirst, WaveReadFirst, kNumeric, {kNumeric}},
    {WaveReadLane, WaveReadLane, kNumeric, {kNumeric, kWord}},
    {WaveReduce, WavePrefix, kNumeric, {kNumeric, kImmediate}},
    {WaveMatch, WaveMatch, kWord4, {kScalar}},
    {WaveMultiPrefix, WaveMultiPrefix, kNumeric, {kNumeric, kImmediate, kWord4}},
    {WaveMultiPrefixCountBits, WaveMultiPrefixCountBits, kWord, {kFlag, kWord4}},
    {QuadReadLane, QuadReadLane, kNumeric, {kNumeric, kWord}},
    {QuadSwap, QuadSwap, kNumeric, {kNumeric, kImmediate}},
    {QuadAny, QuadAll, kFlags, {kFlags}},

    {RayQueryAllocate, RayQueryAllocate, kQuery, {kImmediate, many(kImmediate)}},
    {RayQueryTrace, RayQueryTrace, kNothing, {kQuery, kHandle, kWord, kWord, kSingle3, kSingle, kSingle3, kSingle}},
    {RayQueryProceed, RayQueryProceed, kFlag, {kQuery}},
    {RayQueryAbort, RayQueryCommitTriangle, kNothing, {kQuery}},
    {RayQueryCommitProcedural, RayQueryCommitProcedural, kNothing, {kQuery, kSingle}},
    {RayQueryGet, RayQueryGet, kAny, {kQuery, kImmediate, kImmediate}},

    {TraceRay,
     TraceRay,
     kNothing,
     {kHandle, kWord, kWord, kWord, kWord, kWord, kSingle3, kSingle, kSingle3, kSingle, kPointer}},
    {HitObjectNop, HitObjectNop, kHit, {}},
    {HitObjectMiss, HitObjectMiss, kHit, {kWord, kWord, kSingle3, kSingle, kSingle3, kSingle}},
    {HitObjectTrace,
     HitObjectTrace,
     kHit,
     {kHandle, kWord, kWord, kWord, kWord, kWord, kSingle3, kSingle, kSingle3, kSingle, kPointer}},
    {HitObjectFromQuery, HitObjectFromQuery, kHit, {kQuery, many(kAny)}},
    {HitObjectInvoke, HitObjectAttributes, kNothing, {kHit, kPointer}},
    {HitObjectWithRecord, HitObjectWithRecord, kHit, {kHit, kWord}},
    {HitObjectRootConstant, HitObjectRootConstant, kWord, {kHit, kWord}},
    {HitObjectGet, HitObjectGet, kAny, {kHit, kImmediate}},
    {ReorderThread, ReorderThread, kNothing, {kHit, kWord, kWord}},
    {CallShader, CallShader, kNothing, {kWord, kPointer}},
    {ReportHit, ReportHit, kFlag, {kSingle, kWord, kPointer}},
    {IgnoreHit, AcceptHit, kNothing, {}},
    {RayGet, RayGet, kAny, {kImmediate}},
    {CallExternal, CallExternal, kNothing, {kImmediate, many(kPointer)}},
    {AllocateRecords, AllocateRecords, kWord, {kWord, kWord, kWord, kImmediate}},
    {CountOutputs, CountOutputs, kNothing, {kWord, kWord, kWord, kImmediate}},
    {OutputExists, OutputExists, kFlag, {kWord, kWord}},
    {RecordPointer, RecordPointer, kPointer, {kWord, kWord}},
    {RecordCount, RecordCount, kWord, {kWord}},
    {FinishSharing, FinishSharing, kFlag, {kWord}},
    {CompleteRecords, CompleteRecords, kNothing, {kWord}},
    {RecordBarrier, RecordBarrier, kNothing, {kWord, kImmediate}},
    {RecursionLevels, RecursionLevels, kWord, {}},
    {Dereference, Dereference, kPointer, {{{"a buffer pointer", TypeKind::Spirv}, kImmediate}}},
    {InlinePure, Inline, kAny, {kImmediate, optional(kImmediate), kImmediate, many(kAny)}},
    {TargetPure, TargetWrite, kAny, {kImmediate, many(optional(kAny))}},
};

constexpr const Signature* signature_of(Op op) {
  for (const Signature& signature : kSignatures) {
    if (op >= signature.first && op <= signature.last) return &signature;
  }
  return nullptr;
}

constexpr bool has_every_signature() {
  for (auto i = static_cast<size_t>(Call); i < std::size(op_table::kRows); ++i) {
    if (signature_of(static_cast<Op>(i)) == nullptr) return false;
  }
  return true;
}
static_assert(has_every_signature(), "each operation of ops.def needs a row in kSignatures");

class TypeChecker {
 public:
  TypeChecker(const Module& module, const Code& code, const Instruction& instruction)
      : module_(module), types_(module.types), code_(code), it_(instruction), result_(types_[instruction.type]) {}

  std::string check() const {
    const Signature* signature = signature_of(it_.op);
    if (signature == nullptr) return "a constant belongs to the module";
    if (std::string fault = check_signature(*signature); !fault.empty()) return fault;
    const bool agrees = info(it_.op).rule == Rule::Custom ? has_custom_relation() : obeys_rule();
    if (agrees) return check_operand_values(module_, code_, it_);
    std::string operand_types;
    for (uint32_t i = 0; i < it_.count; ++i) {
      operand_types += (i == 0 ? "" : ", ") + (it_[i] ? print_type(module_, type(i)) : "_");
    }
    return format("the result does not agree with operands of the types ({})", operand_types);
  }

 private:
  TypeId type(uint32_t operand) const { return module_.definition(code_, it_[operand]).type; }
  Type shape(uint32_t operand) const { return types_[type(operand)]; }
  TypeId pointee(uint32_t operand) const { return types_.value_type(shape(operand).element); }
  ResourceType resource(uint32_t operand) const { return types_.resource_of(type(operand)); }

  bool fits(const Slot& slot, TypeId id) const {
    const Type given = types_[id];
    return (slot.kinds.empty() || slot.kinds.has(given.kind)) &&
           (slot.scalars.empty() || slot.scalars.has(given.scalar)) && (slot.count == 0 || slot.count == given.count);
  }

  std::string check_signature(const Signature& signature) const {
    if (!fits(signature.result, it_.type)) return format("the result must be {}", signature.result.description);
    const Slot* slot = signature.operands.data();
    const Slot* const end = slot + signature.operands.size();
    for (uint32_t i = 0; i < it_.count; ++i) {
      if (slot == end || slot->description.empty()) return "too many operands";
      const bool is_right =
          it_[i] ? fits(*slot, type(i)) && (!slot->is_constant || module_.bits(it_[i])) : slot->is_optional;
      if (!is_right) return format("operand {} must be {}", i, slot->description);
      if (!slot->repeats) ++slot;
    }
    return slot == end || slot->description.empty() || slot->repeats ? "" : "too few operands";
  }

  // Whether the operands from `first` on are `count` of one type.
  bool are_all(uint32_t first, uint32_t count, TypeId expected) const {
    if (it_.count != first + count) return false;
    for (uint32_t i = first; i < it_.count; ++i) {
      if (type(i) != expected) return false;
    }
    return true;
  }

  bool obeys_rule() const {
    switch (info(it_.op).rule) {
      case Rule::Unary: return are_all(0, 1, it_.type);
      case Rule::Binary: return are_all(0, 2, it_.type);
      case Rule::Ternary: return are_all(0, 3, it_.type);
      case Rule::Compare: return it_.count == 2 && type(0) == type(1) && shape(0).count == result_.count;
      case Rule::Select: return are_all(1, 2, it_.type) && shape(0).count == (result_.is_numeric() ? result_.count : 1);
      case Rule::Convert:
        return it_.count == 1 && shape(0).count == result_.count && (it_.op != Bitcast || keeps_width());
      case Rule::Lanewise: return type(0) == it_.type;
      default: return pointee(0) == it_.type && are_all(1, it_.count - 1, it_.type);
    }
  }

  bool keeps_width() const {
    const auto is_exact = [](ir::Scalar scalar) { return scalar != Bool && !info(scalar).is_minimum; };
    const ir::Scalar from = shape(0).scalar;
    return is_exact(from) && is_exact(result_.scalar) && info(from).bits == info(result_.scalar).bits;
  }

  // The declared type of the part that operand 1 picks, or none.
  TypeId picked_part(TypeId whole) const {
    if (types_[whole].kind != Struct) return fits(kComposite, whole) ? types_[whole].element : TypeId{};
    const uint64_t index = module_.bits(it_[1]).value_or(UINT64_MAX);
    return index < types_[whole].count ? types_.part(whole, static_cast<uint32_t>(index)) : TypeId{};
  }

  bool matches_callee() const {
    const uint64_t index = module_.bits(it_[0]).value_or(0);
    if (index >= module_.functions.size()) return false;
    const Function& callee = module_.functions[FunctionId{static_cast<uint32_t>(index)}];
    uint32_t next = 1;
    for (const Instruction& parameter : callee.code.instructions) {
      if (parameter.op != Parameter) break;
      if (next == it_.count) return false;
      // Inlining replaces a pointer parameter, so it may stand for memory of any space and layout.
      const Type expected = types_[parameter.type];
      const bool are_pointers = expected.kind == Pointer && shape(next).kind == Pointer;
      if (are_pointers ? pointee(next) != types_.value_type(expected.element) : type(next) != parameter.type) {
        return false;
      }
      ++next;
    }
    return callee.code.size() != 0 && next == it_.count && it_.type == types_.value_type(callee.result);
  }

  // Whether each operand, or each operand's element, is the matching part of `whole`.
  bool supplies_parts(TypeId whole, bool as_arrays) const {
    if (it_.count != types_[whole].count) return false;
    for (uint32_t i = 0; i < it_.count; ++i) {
      if ((as_arrays ? shape(i).element : type(i)) != types_.value_type(types_.part(whole, i))) return false;
      if (as_arrays && shape(i).count != result_.count) return false;
    }
    return true;
  }

  bool has_coordinate(uint32_t operand) const {
    return !it_[operand] || shape(operand).count == info(resource(0).kind).coordinates();
  }
  bool has_offset(uint32_t operand) const {
    return !it_[operand] || shape(operand).count == info(resource(0).kind).dimensions;
  }
  bool has_sampler() const { return resource(1).kind <= ResourceKind::ComparisonSampler || type(1) == type(0); }

  bool is_evaluated_input() const {
    return shape(0).kind == Pointer ? shape(0).space == Space::Input && pointee(0) == it_.type : type(0) == it_.type;
  }

  bool zips_fields() const {
    const TypeId whole = types_.innermost(result_.element);
    if (types_[whole].kind != Struct || types_[whole].count != it_.count) return false;
    for (uint32_t i = 0; i < it_.count; ++i) {
      TypeId field = pointee(i);
      for (TypeId outer = result_.element; outer != whole; outer = types_[outer].element) {
        if (types_[field].kind != Array || types_[field].count != types_[outer].count) return false;
        field = types_[field].element;
      }
      if (shape(i).space != result_.space || field != types_.value_type(types_.part(whole, i))) return false;
    }
    return true;
  }

  bool has_custom_relation() const {
    switch (it_.op) {
      case Call: return matches_callee();
      case Construct: return supplies_parts(it_.type, false);
      case Interleave: return types_[result_.element].kind == Struct && supplies_parts(result_.element, true);
      case Extract: return picked_part(type(0)) && types_.value_type(picked_part(type(0))) == it_.type;
      case Zip: return zips_fields();
      case DispatchMesh: return types_[pointee(3)].kind == Struct;
      case Variable: return result_.space == Space::Local;
      case Access: return result_.space == shape(0).space && result_.element == picked_part(shape(0).element);
      case Load: return pointee(0) == it_.type;
      case Store: return pointee(0) == type(1) && (shape(0).space == Space::Output || !is_immutable(shape(0).space));
      case Precise:
      case Normalize: return are_all(0, 1, it_.type);
      case FDot: return type(0) == type(1) && shape(0).element == it_.type;
      case Length: return shape(0).element == it_.type;
      case Cross: return are_all(0, 2, it_.type) && result_.count == 3;
      case Reflect: return are_all(0, 2, it_.type);
      case Refract: return type(0) == it_.type && type(1) == it_.type && type(2) == result_.element;
      case MatrixTimesVector: return shape(0).element == type(1) && shape(0).count == result_.count;
      case VectorTimesMatrix: return shape(0).count == shape(1).count && shape(1).element == it_.type;
      case MatrixTimesMatrix:
        return types_.columns(type(0)) == shape(1).count && shape(0).count == result_.count &&
               shape(1).element == result_.element;
      case Transpose: return types_.columns(type(0)) == result_.count && shape(0).count == types_.columns(it_.type);
      case Determinant: return types_.columns(type(0)) == shape(0).count && shape(0).scalar == result_.scalar;
      case RawPointer:
        if (shape(0).kind == Resource) return resource(0).kind == ResourceKind::RawBuffer;
        return shape(0).space == result_.space &&
               (result_.space == Space::Buffer || result_.space == Space::ReadOnlyBuffer);
      case RecordPointer: return result_.space == Space::Record && types_[result_.element].kind == Struct;
      case TexelPointer: return result_.space == Space::Texel && has_coordinate(1);
      case TexelLoad: return has_coordinate(1) && has_offset(3);
      case TexelStore: return has_coordinate(1) && resource(0).access != ResourceAccess::ReadOnly;
      case Sample:
      case SampleExplicit:
      case Gather:
      case GatherRaw:
        return has_sampler() && has_coordinate(SampleOperand::Coordinate) && has_offset(SampleOperand::Offset);
      case LevelOfDetail:
      case WriteFeedback: return has_sampler();
      case EvaluateCentroid:
      case EvaluateSample:
      case EvaluateSnapped:
      case AttributeAtVertex: return is_evaluated_input();
      case Print: return module_.bits(it_[0]) < module_.strings.size();
      default: return true;
    }
  }

  const Module& module_;
  const Types& types_;
  const Code& code_;
  const Instruction& it_;
  Type result_;
};

}  // namespace

std::string check_types(const Module& module, const Code& code, const Instruction& instruction) {
  return TypeChecker(module, code, instruction).check();
}

}  // namespace sheen::ir::verifier
