#include <algorithm>

#include "dxil/write/selector.h"

namespace sheen::dxil {
namespace {

using ir::ResourceKind;
using ir::SampleOperand;
using ir::Scalar;
using ir::ValueId;
using ir::ValueList;

constexpr uint32_t kLevelsOrSamplesField = 3;

Scalar texel_scalar(Scalar scalar) { return scalar == Scalar::Bool || bytes_of(scalar) == 8 ? Scalar::U32 : scalar; }

}  // namespace

ValueId Selector::select_texture(ValueId old, const Instruction& instruction) {
  ValueId texel;
  switch (instruction.op) {
    case Op::TexelLoad: texel = select_texel_load(instruction); break;
    case Op::Sample:
    case Op::SampleExplicit: texel = select_sample(instruction); break;
    case Op::Gather:
    case Op::GatherRaw: texel = select_gather(instruction); break;
    case Op::TexelStore: select_texel_store(instruction); return {};
    case Op::WriteFeedback: select_feedback(instruction); return {};
    default: return select_query(instruction);
  }
  details_[old] = newest_result_.index;
  return texel;
}

ValueId Selector::texel_of(DxOp op, TypeId type, ir::Values arguments) {
  const ir::Type texel = types_[type];
  const Scalar stored = op == DxOp::TextureGatherRaw ? texel.scalar : texel_scalar(texel.scalar);
  const bool loads = op == DxOp::TextureLoad || op == DxOp::BufferLoad;
  if (!loads && (stored != texel.scalar && !ir::info(texel.scalar).is_minimum))
    return reject(type, "texels of bools or of 64 bits can be loaded, but not sampled or gathered");
  const uint32_t words = texel.count * bytes_of(texel.scalar) / bytes_of(stored);
  if (words > 4) return reject(type, "a texel holds at most four components of 32 bits");
  newest_result_ = call(op, result_struct(Result::Resource, stored), arguments);
  return builder_.vector(decode(builder_.parts(first_fields(newest_result_, words)), texel.scalar));
}

ValueId Selector::select_texel_load(const Instruction& instruction) {
  enum : uint8_t { kHandle, kCoordinate, kLevelOrSample, kOffset };
  const ValueId handle = copies_[instruction[kHandle]];
  const ir::ResourceType texture = resource_of(handle);
  if (!instruction[kCoordinate]) return reject(instruction.type, "a subpass input needs -spirv");
  const bool is_writable = texture.access != ir::ResourceAccess::ReadOnly;

  ValueList arguments{handle};
  if (texture.kind == ResourceKind::TypedBuffer) {
    append_padded(arguments, instruction[kCoordinate], Scalar::U32, 2);
  } else {
    const bool has_level_or_sample = !is_writable || ir::info(texture.kind).is_multisampled;
    const ValueId level = instruction[kLevelOrSample] ? copies_[instruction[kLevelOrSample]] : u32(0);
    arguments.push_back(!has_level_or_sample ? undefined() : is_undefined(level) ? u32(0) : level);
    append_padded(arguments, instruction[kCoordinate], Scalar::U32, 3);
    append_padded(arguments, instruction[kOffset], Scalar::I32, 3);
    if (is_writable && instruction[kOffset]) {
      // Only a read-only texture takes an offset.
      for (uint32_t i = 0; i < ir::info(texture.kind).dimensions; ++i) {
        arguments[2 + i] = builder_.binary(Op::Add, arguments[2 + i], std::exchange(arguments[5 + i], undefined()));
      }
    }
  }
  return texel_of(texture.kind == ResourceKind::TypedBuffer ? DxOp::BufferLoad : DxOp::TextureLoad, instruction.type,
                  arguments);
}

void Selector::select_texel_store(const Instruction& instruction) {
  enum : uint8_t { kHandle, kCoordinate, kSample, kTexel };
  const ValueId handle = copies_[instruction[kHandle]];
  const ResourceKind kind = resource_of(handle).kind;
  ValueList arguments{handle};
  append_padded(arguments, instruction[kCoordinate], Scalar::U32, kind == ResourceKind::TypedBuffer ? 2 : 3);

  // All four components must be given, so a short texel repeats its first.
  const ValueId texel = copies_[instruction[kTexel]];
  check_initialized(texel);
  const Scalar scalar = scalar_of(texel);
  const ValueList words = encode(builder_.parts(texel), scalar, texel_scalar(scalar));
  const uint32_t period = bytes_of(scalar) == 8 ? 2 : 1;
  for (uint32_t i = 0; i < 4; ++i) arguments.push_back(words[i < words.size() ? i : i % period]);
  arguments.push_back(u32(0xf));

  if (ir::info(kind).is_multisampled) {
    arguments.push_back(instruction[kSample] ? copies_[instruction[kSample]] : u32(0));
    call(DxOp::TextureStoreSample, ir::kVoid, arguments);
  } else {
    call(kind == ResourceKind::TypedBuffer ? DxOp::BufferStore : DxOp::TextureStore, ir::kVoid, arguments);
  }
}

// The texture, the sampler and four coordinates.
ValueList Selector::sampling_arguments(const Instruction& instruction, bool compares) {
  ValueList arguments{copies_[instruction[SampleOperand::Texture]], copies_[instruction[SampleOperand::Sampler]]};
  if (compares != (resource_of(arguments[1]).kind == ResourceKind::ComparisonSampler)) {
    reject(ir::kVoid, compares ? "a comparison needs a SamplerComparisonState" : "this method needs a SamplerState");
  }
  append_padded(arguments, instruction[SampleOperand::Coordinate], Scalar::F32, 4);
  const uint32_t coordinates = ir::info(resource_of(arguments[0]).kind).coordinates();
  if (std::any_of(&arguments[2], &arguments[2] + coordinates, [&](ValueId value) { return is_undefined(value); })) {
    reject(ir::kVoid, "a texture coordinate is uninitialized");
  }
  return arguments;
}

void Selector::append_offsets(ValueList& list, const Instruction& instruction, uint32_t count) {
  const ir::ResourceKindInfo& shape = ir::info(resource_of(list[0]).kind);
  const uint32_t first = list.size();
  append_padded(list, shape.is_cube ? ValueId{} : instruction[SampleOperand::Offset], Scalar::I32, count);
  for (uint32_t i = 0; !shape.is_cube && i < std::min<uint32_t>(shape.dimensions, count); ++i) {
    if (is_undefined(list[first + i])) list[first + i] = u32(0);
  }
}

// Whichever of the bias, level, gradients and clamp the operation takes.
void Selector::append_level(ValueList& list, const Instruction& instruction) {
  if (instruction[SampleOperand::Level]) return append_padded(list, instruction[SampleOperand::Level], Scalar::F32, 1);
  if (instruction[SampleOperand::Bias]) {
    append_padded(list, instruction[SampleOperand::Bias], Scalar::F32, 1);
    if (const std::optional<double> bias = module_.real_value(list.back())) {
      list.back() = module_.real(ir::kF32, std::clamp(*bias, -16.0, 15.99));
    }
  } else if (instruction[SampleOperand::Ddx]) {
    append_padded(list, instruction[SampleOperand::Ddx], Scalar::F32, 3);
    append_padded(list, instruction[SampleOperand::Ddy], Scalar::F32, 3);
  }
  append_padded(list, instruction[SampleOperand::Clamp], Scalar::F32, 1);
}

ValueId Selector::select_sample(const Instruction& instruction) {
  const bool compares = static_cast<bool>(instruction[SampleOperand::Reference]);
  ValueList arguments = sampling_arguments(instruction, compares);
  const ir::ResourceType texture = resource_of(arguments[0]);
  const Scalar scalar = types_[texture.element].scalar;
  if (scalar != texel_scalar(scalar) || (compares && !ir::info(scalar).is_float)) {
    return reject(instruction.type, "a texture of this type cannot be sampled");
  }

  append_offsets(arguments, instruction, 3);
  if (compares) append_padded(arguments, instruction[SampleOperand::Reference], Scalar::F32, 1);

  const ValueId level = copies_[instruction[SampleOperand::Level]];
  if (compares && level && module_.real_value(level) == 0) {
    return texel_of(DxOp::SampleCmpLevelZero, instruction.type, arguments);
  }
  append_level(arguments, instruction);
  DxOp op = compares ? DxOp::SampleCmp : DxOp::Sample;
  if (level) op = compares ? DxOp::SampleCmpLevel : DxOp::SampleLevel;
  if (instruction[SampleOperand::Bias]) op = compares ? DxOp::SampleCmpBias : DxOp::SampleBias;
  if (instruction[SampleOperand::Ddx]) op = compares ? DxOp::SampleCmpGrad : DxOp::SampleGrad;
  return texel_of(op, instruction.type, arguments);
}

void Selector::select_feedback(const Instruction& instruction) {
  ValueList arguments{copies_[instruction[SampleOperand::Count]]};
  arguments.append(sampling_arguments(instruction, false));
  append_level(arguments, instruction);
  DxOp op = DxOp::WriteFeedback;
  if (instruction[SampleOperand::Level]) op = DxOp::WriteFeedbackLevel;
  if (instruction[SampleOperand::Bias]) op = DxOp::WriteFeedbackBias;
  if (instruction[SampleOperand::Ddx]) op = DxOp::WriteFeedbackGrad;
  call(op, ir::kVoid, arguments);
}

ValueId Selector::select_gather(const Instruction& instruction) {
  enum : uint8_t { kReference = 4, kChannel };
  const bool compares = instruction.op == Op::Gather && instruction[kReference];
  ValueList arguments = sampling_arguments(instruction, compares);
  append_offsets(arguments, instruction, 2);
  if (instruction.op == Op::GatherRaw) return texel_of(DxOp::TextureGatherRaw, instruction.type, arguments);
  arguments.push_back(instruction[kChannel]);
  if (compares) append_padded(arguments, instruction[kReference], Scalar::F32, 1);
  return texel_of(compares ? DxOp::TextureGatherCmp : DxOp::TextureGather, instruction.type, arguments);
}

ValueId Selector::dimensions(ValueId handle, ValueId level) {
  const ResourceKind kind = resource_of(handle).kind;
  const bool has_levels = kind > ResourceKind::TypedBuffer && !ir::info(kind).is_multisampled;
  if (!level) level = u32(0);
  return call(DxOp::GetDimensions, result_struct(Result::Dimensions), {handle, has_levels ? level : undefined()});
}

ValueId Selector::select_query(const Instruction& instruction) {
  const ValueId first = copies_[instruction[0]];
  switch (instruction.op) {
    case Op::Residency: {
      // Validators let nothing else read a status.
      if (!ir::is_local(instruction[0]) || details_[instruction[0]] == 0) return u32(1);
      const ValueId result{details_[instruction[0]]};
      const ValueId status = builder_.extract(result, types_[builder_.type_of(result)].count - 1);
      return convert(call(DxOp::CheckAccessFullyMapped, ir::kBool, {status}), Scalar::U32);
    }
    case Op::IsResident: return convert(first, Scalar::Bool);
    case Op::LevelOfDetail: {
      ValueList arguments{first, copies_[instruction[1]]};
      if (resource_of(arguments[1]).kind == ResourceKind::ComparisonSampler && model_ < 8) {
        return reject(instruction.type, "the level of detail of a comparison sampler needs shader model 6.8");
      }
      append_padded(arguments, instruction[2], Scalar::F32, 4);
      arguments.resize(2 + ir::info(resource_of(first).kind).dimensions);
      arguments.resize(5, undefined(Scalar::F32));
      arguments.push_back(module_.boolean(constant(instruction[3]) != 0));
      return convert(call(DxOp::CalculateLod, ir::kF32, arguments), types_[instruction.type].scalar);
    }
    case Op::Size: return first_fields(dimensions(first, copies_[instruction[1]]), types_[instruction.type].count);
    case Op::SamplePosition: {
      const TypeId position = result_struct(Result::SamplePosition, Scalar::F32);
      const ValueId sample = copies_[instruction[1]];
      return first_fields(first ? call(DxOp::TextureSamplePosition, position, {first, sample})
                                : call(DxOp::TargetSamplePosition, position, {sample}),
                          2);
    }
    default:
      return first ? builder_.extract(dimensions(first, {}), kLevelsOrSamplesField)
                   : call(DxOp::TargetSampleCount, ir::kU32, {});
  }
}

}  // namespace sheen::dxil
