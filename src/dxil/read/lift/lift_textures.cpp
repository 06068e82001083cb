// Textures and typed buffers.
#include <algorithm>
#include <bit>

#include "dxil/read/lift/lifter.h"

namespace sheen::dxil::lifting {
namespace {

using ir::SampleOperand;

// What a sampling operation takes after its coordinate, in order:
//   o  offsets   r  reference   b  bias   l  level   z  nothing, for level zero   g  gradients   c  clamp
struct Sampling {
  DxOp op;
  std::string_view operands;
};
constexpr Sampling kSamplings[] = {
    {DxOp::Sample, "oc"},
    {DxOp::SampleBias, "obc"},
    {DxOp::SampleLevel, "ol"},
    {DxOp::SampleGrad, "ogc"},
    {DxOp::SampleCmp, "orc"},
    {DxOp::SampleCmpLevelZero, "orz"},
    {DxOp::SampleCmpLevel, "orl"},
    {DxOp::SampleCmpGrad, "orgc"},
    {DxOp::SampleCmpBias, "orbc"},
    {DxOp::WriteFeedback, "c"},
    {DxOp::WriteFeedbackBias, "bc"},
    {DxOp::WriteFeedbackLevel, "l"},
    {DxOp::WriteFeedbackGrad, "gc"},
};

}  // namespace

const ir::ResourceKindInfo& Lifter::texture_shape(ValueId handle) const {
  if (!holds_texels(resource_of(handle).kind)) fail("an operand should be a texture or a typed buffer");
  return ir::info(resource_of(handle).kind);
}

ValueId Lifter::coordinate(const DxCall& call, uint32_t first, uint32_t texture) {
  const ir::ResourceKindInfo& shape = texture_shape(call[texture]);
  if (shape.is_cube && builder_.type_of(call[first]) != ir::kF32) fail("a cube can only be sampled");
  return vector_of(call, first, shape.coordinates());
}

// Absent if it is zero. The call has `room` arguments for it.
ValueId Lifter::texel_offset(const DxCall& call, uint32_t first, uint32_t room) {
  const ir::ResourceKindInfo& shape = texture_shape(call[0]);
  ValueList parts(shape.dimensions, u32(0));
  for (uint32_t i = 0; !shape.is_cube && i < std::min(room, parts.size()); ++i) {
    if (!is_undefined(call[first + i])) parts[i] = call[first + i];
  }
  return std::ranges::count(parts, u32(0)) == parts.size() ? ValueId{} : builder_.vector(parts);
}

// By default, with all the components that are declared or read.
TypeId Lifter::texel_type(const DxCall& call, uint32_t count) {
  texture_shape(call[0]);
  const ir::Type element = types_[resource_of(call[0]).element];
  if (count == 0) count = std::max<uint32_t>(element.count, std::bit_width(call.fields_read & 0xf));
  const bool is_minimum = call.type == ir::scalar_type(Scalar::U16) && ir::info(element.scalar).is_minimum;
  return types_.numeric(is_minimum ? Scalar::MinU16 : types_[call.type].scalar, count);
}

Lifted Lifter::lift_texture(const DxCall& call) {
  const auto pair = [&] { return types_.vector(Scalar::F32, 2); };
  switch (call.op) {
    case DxOp::TextureLoad: return load_texel(call);
    case DxOp::TextureStore:
    case DxOp::TextureStoreSample: store_texel(call); return {};
    case DxOp::GetDimensions: return lift_dimensions(call);
    case DxOp::TextureSamplePosition: return fields_of(make(Op::SamplePosition, pair(), call.arguments));
    case DxOp::TargetSamplePosition: return fields_of(make(Op::SamplePosition, pair(), {ValueId{}, call[0]}));
    case DxOp::TargetSampleCount: return plain(make(Op::SampleCount, ir::kU32, {ValueId{}}));
    case DxOp::CalculateLod: {
      const ValueId where = vector_of(call, 2, texture_shape(call[0]).dimensions);
      return plain(make(Op::LevelOfDetail, call.type, {call[0], call[1], where, call[5]}));
    }
    case DxOp::TextureGather:
    case DxOp::TextureGatherCmp:
    case DxOp::TextureGatherRaw: {
      ValueList operands{call[0], call[1], coordinate(call, 2), texel_offset(call, 6, 2)};
      if (call.op == DxOp::TextureGatherRaw)
        return loaded_fields(call, make(Op::GatherRaw, texel_type(call, 4), operands));
      operands.push_back(call.op == DxOp::TextureGatherCmp ? call[9] : ValueId{});
      operands.push_back(u32(immediate(call[8], 3)));
      return loaded_fields(call, make(Op::Gather, texel_type(call, 4), operands));
    }
    default: return lift_sample(call);
  }
}

Lifted Lifter::load_texel(const DxCall& call) {
  ValueList operands{call[0], coordinate(call, call.op == DxOp::BufferLoad ? 1 : 2), {}, {}};
  if (call.op == DxOp::TextureLoad) {
    const bool has_level = resource_of(call[0]).access == ir::ResourceAccess::ReadOnly;
    if (has_level || texture_shape(call[0]).is_multisampled) operands[2] = if_defined(call[1]);
    operands[3] = texel_offset(call, 5, 3);
  }
  return loaded_fields(call, make(Op::TexelLoad, texel_type(call), operands));
}

void Lifter::store_texel(const DxCall& call) {
  const ValueId where = coordinate(call, 1);
  const Scalar declared = types_[resource_of(call[0]).element].scalar;
  ValueList texel(ir::Values(call.arguments).subspan(info(call.op).signature.find('o') - 1, 4));
  for (ValueId& component : texel) {
    if (ir::info(declared).is_minimum) component = resize(component, declared, ir::info(declared).is_signed);
  }
  const ValueId sample = call.op == DxOp::TextureStoreSample ? call.arguments.back() : ValueId{};
  make(Op::TexelStore, ir::kVoid, {call[0], where, sample, builder_.vector(texel)});
}

Lifted Lifter::lift_sample(const DxCall& call) {
  const bool gives_feedback = call.type == ir::kVoid;
  const uint32_t texture = gives_feedback ? 1 : 0;
  ValueList operands{call[texture], call[texture + 1], coordinate(call, texture + 2, texture)};
  operands.resize(SampleOperand::Count);
  uint32_t next = texture + 6;
  for (const char letter : std::ranges::find(kSamplings, call.op, &Sampling::op)->operands) {
    switch (letter) {
      case 'o': operands[SampleOperand::Offset] = texel_offset(call, std::exchange(next, next + 3), 3); break;
      case 'r': operands[SampleOperand::Reference] = call[next++]; break;
      case 'b': operands[SampleOperand::Bias] = call[next++]; break;
      case 'l': operands[SampleOperand::Level] = call[next++]; break;
      case 'z': operands[SampleOperand::Level] = module_.zero(ir::kF32); break;
      case 'c': operands[SampleOperand::Clamp] = if_defined(call[next++]); break;
      default:
        for (const uint32_t axis : {SampleOperand::Ddx, SampleOperand::Ddy}) {
          operands[axis] = vector_of(call, std::exchange(next, next + 3), texture_shape(call[texture]).dimensions);
        }
    }
  }
  if (gives_feedback) {
    operands.push_back(call[0]);
    return plain(make(Op::WriteFeedback, ir::kVoid, operands));
  }
  const Op op = operands[SampleOperand::Level] || operands[SampleOperand::Ddx] ? Op::SampleExplicit : Op::Sample;
  return loaded_fields(call, make(op, texel_type(call, operands[SampleOperand::Reference] ? 1 : 0), operands));
}

Lifted Lifter::lift_dimensions(const DxCall& call) {
  constexpr uint32_t kLevelsOrSamples = 3;
  const ir::ResourceType resource = resource_of(call[0]);
  const ir::ResourceKindInfo& shape = ir::info(resource.kind);
  if (resource.kind < ir::ResourceKind::RawBuffer) fail("only a buffer or a texture has a size");
  const bool has_levels = resource.kind > ir::ResourceKind::TypedBuffer && !shape.is_multisampled &&
                          resource.access == ir::ResourceAccess::ReadOnly;
  const uint32_t count = std::max(shape.coordinates() - (shape.is_cube ? 1 : 0), 1U);
  ValueList fields = builder_.parts(
      make(Op::Size, types_.numeric(Scalar::U32, count), {call[0], has_levels ? if_defined(call[1]) : ValueId{}}));
  fields.resize(kLevelsOrSamples, u32(0));
  if (has_levels || shape.is_multisampled) {
    fields.push_back(make(has_levels ? Op::MipCount : Op::SampleCount, ir::kU32, {call[0]}));
  }
  return lifted(Form::Fields, fields);
}

}  // namespace sheen::dxil::lifting
