// What types alone do not say of operands: the kind of a handle, the range of an enumerator, the origin of a pointer.
#include "base/format.h"
#include "ir/text/spelling.h"
#include "ir/verify/checks.h"

namespace sheen::ir::verifier {
namespace {

using Kind = ResourceKind;

constexpr ResourceKinds kMultisampledKinds{Kind::Texture2DMS, Kind::Texture2DMSArray, Kind::SubpassInputMS};
constexpr ResourceKinds kFeedbackKinds{Kind::FeedbackTexture2D, Kind::FeedbackTexture2DArray};
constexpr ResourceKinds kSampledKinds{Kind::Texture1D,       Kind::Texture1DArray, Kind::Texture2D,
                                      Kind::Texture2DArray,  Kind::Texture3D,      Kind::TextureCube,
                                      Kind::TextureCubeArray};

// For the operations from `first` to `last` in ops.def, where that operand is a handle.
struct HandleRule {
  Op first;
  Op last;
  uint32_t operand;
  ResourceKinds kinds;
  std::string_view description;
};

constexpr HandleRule kHandleRules[] = {
    {Op::Contents, Op::Contents, 0, kRowKinds | kStructuredKinds, "a constant, texture or structured buffer"},
    {Op::TexelPointer, Op::TexelStore, 0, kTexelKinds, "a texture or a typed buffer"},
    {Op::Sample, Op::GatherRaw, 0, kSampledKinds, "a texture that can be sampled"},
    {Op::LevelOfDetail, Op::LevelOfDetail, 0, kSampledKinds, "a texture that can be sampled"},
    {Op::Size, Op::Size, 0, kTexelKinds | kFeedbackKinds | kStructuredKinds | Kind::RawBuffer, "a buffer or a texture"},
    {Op::MipCount, Op::MipCount, 0, kSampledKinds | kFeedbackKinds, "a texture with levels"},
    {Op::SampleCount, Op::SamplePosition, 0, kMultisampledKinds, "a multisampled texture"},
    {Op::Stride, Op::DecrementCounter, 0, kStructuredKinds, "a structured buffer"},
    {Op::WriteFeedback, Op::WriteFeedback, 0, kSampledKinds, "a texture that can be sampled"},
    {Op::WriteFeedback, Op::WriteFeedback, SampleOperand::Count, kFeedbackKinds, "a feedback texture"},
    {Op::RayQueryTrace, Op::RayQueryTrace, 1, Kind::AccelerationStructure, "an acceleration structure"},
    {Op::HitObjectTrace, Op::HitObjectTrace, 0, Kind::AccelerationStructure, "an acceleration structure"},
    {Op::TraceRay, Op::TraceRay, 0, Kind::AccelerationStructure, "an acceleration structure"},
};

// An enumerator that reads a value has a letter for its type: a `b`ool, a `u`32, `U` for three, an `f`32, `2` or `3` of
// them, or a `T`ransform.
struct EnumeratorRule {
  Op first;
  Op last;
  uint32_t operand;
  size_t count;
  std::string_view results;
};

constexpr EnumeratorRule reader(Op op, uint32_t operand, std::string_view results) {
  return {op, op, operand, results.size(), results};
}

constexpr EnumeratorRule kEnumeratorRules[] = {
    {Op::Gather, Op::Gather, 5, kLongestShortVector},
    {Op::EmitVertex, Op::EndPrimitive, 0, kMostStreams},
    {Op::WaveReduce, Op::WavePrefix, 1, text::kWords<Reduction>.size()},
    {Op::WaveMultiPrefix, Op::WaveMultiPrefix, 1, text::kWords<Reduction>.size()},
    {Op::QuadSwap, Op::QuadSwap, 1, 3},
    {Op::AllocateRecords, Op::CountOutputs, 3, text::kWords<RecordScope>.size()},
    reader(Op::RayQueryGet, 1, "uf33ufuuuuu33TT2bb"),
    reader(Op::HitObjectGet, 1, "bbbuff3333TTuuuuuu"),
    reader(Op::RayGet, 0, "UUuff3333TTuuuuu"),
};

class OperandChecker {
 public:
  OperandChecker(const Module& module, const Code& code, const Instruction& instruction)
      : module_(module), types_(module.types), code_(code), it_(instruction), result_(types_[instruction.type]) {}

  std::string check() const {
    if (it_.op >= Op::Contents) {
      if (std::string fault = check_tables(); !fault.empty()) return fault;
    }
    return std::string(check_relation());
  }

 private:
  TypeId type(uint32_t operand) const { return module_.definition(code_, it_[operand]).type; }
  Type shape(uint32_t operand) const { return types_[type(operand)]; }
  ResourceType resource(uint32_t operand) const { return types_.resource_of(type(operand)); }
  uint64_t number(uint32_t operand) const { return module_.bits(it_[operand]).value_or(UINT64_MAX); }
  template <class Rule>
  bool applies(const Rule& rule) const {
    return it_.op >= rule.first && it_.op <= rule.last && it_[rule.operand];
  }

  std::string check_tables() const {
    for (const HandleRule& rule : kHandleRules) {
      if (applies(rule) && !rule.kinds.has(resource(rule.operand).kind))
        return format("operand {} must be {}", rule.operand, rule.description);
    }
    for (const EnumeratorRule& rule : kEnumeratorRules) {
      if (!applies(rule)) continue;
      if (number(rule.operand) >= rule.count) return format("operand {} must be below {}", rule.operand, rule.count);
      if (!rule.results.empty() && !has_result(rule.results[number(rule.operand)]))
        return "the result does not have the type of what is read";
    }
    return {};
  }

  bool has_result(char letter) const {
    if (letter == 'T') return result_.kind == TypeKind::Matrix && result_.count == 3 && types_.columns(it_.type) == 4;
    const Scalar scalar = letter == 'b' ? Scalar::Bool : letter == 'u' || letter == 'U' ? Scalar::U32 : Scalar::F32;
    const uint32_t count = letter == '2' ? 2 : letter == '3' || letter == 'U' ? 3 : 1;
    return result_.is_numeric() && result_.scalar == scalar && result_.count == count;
  }

  Space buffer_space() const {
    return resource(0).access == ResourceAccess::ReadOnly ? Space::ReadOnlyBuffer : Space::Buffer;
  }

  bool points_to_contents() const {
    const TypeId element = resource(0).element;
    if (kRowKinds.has(resource(0).kind)) return result_.space == Space::Uniform && result_.element == element;
    const Type elements = types_[result_.element];
    return result_.space == buffer_space() && elements.kind == TypeKind::Array &&
           types_.value_type(elements.element) == types_.value_type(element);
  }

  std::string_view check_sampling() const {
    const auto has = [&](uint32_t operand) { return static_cast<bool>(it_[operand]); };
    const uint32_t dimensions = info(resource(0).kind).dimensions;
    for (const uint32_t axis : {SampleOperand::Ddx, SampleOperand::Ddy}) {
      if (has(SampleOperand::Ddx) != has(axis) || (has(axis) && shape(axis).count != dimensions))
        return "there must be two gradients or none, each with a component for each dimension";
    }
    const bool is_explicit = has(SampleOperand::Level) || has(SampleOperand::Ddx);
    if (has(SampleOperand::Bias) + has(SampleOperand::Level) + has(SampleOperand::Ddx) > 1)
      return "a bias, a level and gradients exclude each other";
    const bool fits = it_.op == Op::WriteFeedback || is_explicit == (it_.op == Op::SampleExplicit);
    return fits ? "" : "sample_explicit, and not sample, has a level or gradients";
  }

  std::string_view check_inline() const {
    if (it_[SpirvOperand::Set] && number(SpirvOperand::Set) >= module_.strings.size()) return "the set does not exist";
    for (uint32_t i = SpirvOperand::FirstArgument; i < it_.count; i += 2) {
      const bool is_address = number(i) >= static_cast<uint32_t>(SpirvUse::Loaded);
      if (i + 1 == it_.count || number(i) > static_cast<uint32_t>(SpirvUse::Result) ||
          (is_address && shape(i + 1).kind != TypeKind::Pointer))
        return "each argument must follow a use that suits it";
      if (number(i) == static_cast<uint32_t>(SpirvUse::Result) && it_.type != kVoid) return "it has two results";
    }
    return "";
  }

  // The operands from `first` on.
  std::string_view check_passed(uint32_t first) const {
    for (uint32_t i = first; i < it_.count; ++i) {
      if (!module_.global_of(it_[i]) || shape(i).space != Space::Passed)
        return "it takes the address of a passed global";
    }
    return "";
  }

  std::string_view check_relation() const {
    constexpr std::string_view kLongTexel = "a texel has at most four components";
    switch (it_.op) {
      case Op::Select: return result_.kind != TypeKind::Pointer ? "" : "it cannot choose a pointer";
      case Op::Access:
      case Op::Load:
      case Op::Store: return shape(0).space != Space::Texel ? "" : "a texel's address is only for atomic operations";
      case Op::Contents: return points_to_contents() ? "" : "the result must point to the buffer's contents";
      case Op::RawPointer:
        return shape(0).kind == TypeKind::Pointer || result_.space == buffer_space() ? ""
                                                                                     : "the space is not the buffer's";
      case Op::TexelLoad: return result_.count <= kLongestShortVector ? "" : kLongTexel;
      case Op::TexelStore: return shape(3).count <= kLongestShortVector ? "" : kLongTexel;
      case Op::Sample:
      case Op::SampleExplicit: return result_.count <= kLongestShortVector ? check_sampling() : kLongTexel;
      case Op::WriteFeedback: return check_sampling();
      case Op::Gather: return result_.count == kLongestShortVector ? "" : "it gives four components";
      case Op::Size:
        return result_.count <= std::max(info(resource(0).kind).coordinates(), 1U) ? "" : "it gives too many extents";
      case Op::ScopedBarrier:
        return shape(0).kind == TypeKind::Resource || type(0) == kU32 ? "" : "operand 0 must be a handle or a u32";
      case Op::RayQueryAllocate: return it_.count <= 2 ? "" : "too many operands";
      case Op::HitObjectFromQuery:
        if (it_.count == 1) return "";
        return it_.count == 3 && type(1) == kU32 ? check_passed(2) : "it takes a query, and maybe a u32 and attributes";
      case Op::HitObjectTrace:
      case Op::HitObjectInvoke:
      case Op::HitObjectAttributes:
      case Op::TraceRay:
      case Op::CallShader:
      case Op::ReportHit: return check_passed(it_.count - 1);
      case Op::CallExternal: return number(0) < module_.strings.size() ? check_passed(1) : "the symbol does not exist";
      case Op::InlinePure:
      case Op::Inline: return check_inline();
      default: return "";
    }
  }

  const Module& module_;
  const Types& types_;
  const Code& code_;
  const Instruction& it_;
  Type result_;
};

}  // namespace

std::string check_operand_values(const Module& module, const Code& code, const Instruction& instruction) {
  return OperandChecker(module, code, instruction).check();
}

}  // namespace sheen::ir::verifier
