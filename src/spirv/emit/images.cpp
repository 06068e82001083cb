// Sampling, reading, writing and querying images.
#include "spirv/interface/images.h"

#include "spirv/emit/function_writer.h"

namespace sheen::spirv {

using ir::Op;
using ir::ResourceKind;
using ir::SampleOperand;
using ir::ValueId;
using spv::Capability;
using Mask = spv::ImageOperandsMask;
using enum spv::Op;

// Appends an instruction's optional operands, which must come in the order of their bits.
class ImageOperands {
 public:
  explicit ImageOperands(OperandList& operands) : operands_(operands), mask_at_(operands.size()) {}

  void add(Mask bit, Operands values) {
    if (operands_.size() == mask_at_) operands_.push_back(Mask::MaskNone);
    operands_[mask_at_].bits |= static_cast<Word>(bit);
    operands_.append(values);
  }

 private:
  OperandList& operands_;
  uint32_t mask_at_;
};

Sign FunctionWriter::texel_sign(ValueId handle) const {
  return ir::info(module_.types[resource_of(handle).element].scalar).is_signed ? Sign::Signed : Sign::Unsigned;
}

bool FunctionWriter::has_format(ValueId handle) const {
  return image_format(context_, module_.globals[root_of(handle)]).format != spv::ImageFormat::Unknown;
}

Word FunctionWriter::image(ValueId handle) {
  const Variable& variable = variables_.of(root_of(handle));
  if (variable.image_type == variable.descriptor_type) return value(handle);
  const Word alone = compute(OpImage, {variable.image_type, value(handle)});
  if (is_non_uniform(handle)) mark_non_uniform(alone);
  return alone;
}

Word FunctionWriter::sampled_image(ValueId texture, ValueId sampler) {
  const ir::GlobalId global = root_of(texture);
  if (module_.globals[global].binding.is_combined_sampler &&
      module_.globals[root_of(sampler)].binding.is_combined_sampler) {
    return value(texture);
  }
  for (const SampledImage& known : sampled_images_) {
    if (known.texture == texture && known.sampler == sampler) return known.id;
  }
  const Word id = compute(OpSampledImage, {out_.type(OpTypeSampledImage, {variables_.of(global).image_type}),
                                           image(texture), value(sampler)});
  if (is_non_uniform(texture) || is_non_uniform(sampler)) mark_non_uniform(id);
  constexpr uint32_t kMostRemembered = 64;
  if (sampled_images_.size() == kMostRemembered) sampled_images_.clear();
  sampled_images_.push_back({texture, sampler, id});
  return id;
}

Word FunctionWriter::texel_pointer(const Instruction& it) {
  const Variable& variable = variables_.of(root_of(it[0]));
  if (!has_format(it[0]) || module_.types[resource_of(it[0]).element].count != 1) {
    context_.error("in Vulkan, an atomic operation needs an image whose format is one 32-bit or 64-bit integer");
  }
  const Word texel = types_.of(module_.types.value_type(module_.types[it.type].element), texel_sign(it[0]));
  if (variable.heap_array != 0) {
    return compute(kOpUntypedImageTexelPointer,
                   {out_.type(kOpTypeUntypedPointer, {spv::StorageClass::Image}), variable.image_type,
                    access_chain(descriptor_address(it[0], variable.id), variable.descriptor_type), any_sign(it[1]),
                    it[2] ? any_sign(it[2]) : out_.u32(0)});
  }
  const Word pointer =
      compute(OpImageTexelPointer, {types_.pointer(spv::StorageClass::Image, texel),
                                    access_chain(descriptor_address(it[0], variable.id), variable.descriptor_type),
                                    any_sign(it[1]), it[2] ? any_sign(it[2]) : out_.u32(0)});
  if (is_non_uniform(it[0])) mark_non_uniform(pointer);
  return pointer;
}

void FunctionWriter::append_offset(ImageOperands& operands, ValueId offset, bool may_vary) {
  if (!offset) return;
  offset = resolve(offset);
  if (offset == module_.zero(definition(offset).type) || definition(offset).op == Op::Undefined) return;
  if (ir::is_constant(offset)) return operands.add(Mask::ConstOffset, {value(offset, Sign::Signed)});
  if (!may_vary) context_.error("in Vulkan, the offset of a texture access must be a constant, except in a gather");
  out_.features.require(Capability::ImageGatherExtended);
  operands.add(Mask::Offset, {value(offset, Sign::Signed)});
}

void FunctionWriter::append_coherence(ImageOperands& operands, ValueId handle, Mask direction) {
  if (!context_.options.vulkan_memory_model) return;
  if (module_.globals[root_of(handle)].binding.is_coherent) operands.add(direction, {device_scope()});
  operands.add(Mask::NonPrivateTexel, {});
}

// The first operand is left for the result's type.
void FunctionWriter::read_texels(ValueId id, const Instruction& it, spv::Op dense, spv::Op sparse,
                                 OperandList& operands) {
  const Sign sign = texel_sign(it[0]);
  const Word type = types_.of(it.type, sign);
  if (!values_[id].is_sparse) {
    operands[0] = type;
    return finish_operation(id, it, compute(dense, operands), sign);
  }
  operands[0] = types_.sparse_result(type);
  const Word both = compute(sparse, operands);
  values_[id].status = compute(OpCompositeExtract, {types_.of(ir::kU32), both, 0});
  finish_operation(id, it, compute(OpCompositeExtract, {type, both, 1}), sign);
}

void FunctionWriter::write_texel_load(ValueId id, const Instruction& it) {
  const ir::ResourceType resource = resource_of(it[0]);
  const bool is_storage = resource.access != ir::ResourceAccess::ReadOnly;
  const bool is_subpass = !it[1];
  if (is_subpass && context_.entry.stage != ir::Stage::Pixel)
    context_.error("only a pixel shader can read a subpass input");
  if (is_storage && !has_format(it[0])) out_.features.require(Capability::StorageImageReadWithoutFormat);

  const ValueId coordinate = is_subpass ? module_.zero(module_.types.vector(ir::Scalar::U32, 2)) : it[1];
  OperandList operands{0, image(it[0]), is_subpass ? value(coordinate, Sign::Signed) : any_sign(coordinate)};
  ImageOperands optional(operands);
  const bool is_multisampled = ir::info(resource.kind).is_multisampled;
  const ValueId level_or_sample = it[2] ? it[2] : module_.u32(0);
  if (!is_storage && !is_subpass && !is_multisampled && resource.kind != ResourceKind::TypedBuffer) {
    optional.add(Mask::Lod, {any_sign(level_or_sample)});
  }
  append_offset(optional, it[3], false);
  if (is_multisampled) optional.add(Mask::Sample, {any_sign(level_or_sample)});
  if (is_storage) append_coherence(optional, it[0], Mask::MakeTexelVisible);
  if (is_storage || is_subpass) return read_texels(id, it, OpImageRead, OpImageSparseRead, operands);
  read_texels(id, it, OpImageFetch, OpImageSparseFetch, operands);
}

void FunctionWriter::write_texel_store(const Instruction& it) {
  if (!has_format(it[0])) out_.features.require(Capability::StorageImageWriteWithoutFormat);
  OperandList operands{image(it[0]), any_sign(it[1]), value(it[3], texel_sign(it[0]))};
  ImageOperands optional(operands);
  if (ir::info(resource_of(it[0]).kind).is_multisampled)
    optional.add(Mask::Sample, {it[2] ? any_sign(it[2]) : out_.u32(0)});
  append_coherence(optional, it[0], Mask::MakeTexelAvailable);
  add(OpImageWrite, operands);
}

void FunctionWriter::write_sample(ValueId id, const Instruction& it) {
  OperandList operands{0, sampled_image(it[0], it[1]), value(it[SampleOperand::Coordinate])};
  const ValueId reference = it[SampleOperand::Reference];
  if (reference) operands.push_back(value(reference));
  ImageOperands optional(operands);
  if (const ValueId bias = it[SampleOperand::Bias]) optional.add(Mask::Bias, {value(bias)});
  if (const ValueId level = it[SampleOperand::Level]) optional.add(Mask::Lod, {value(level)});
  if (const ValueId ddx = it[SampleOperand::Ddx]) optional.add(Mask::Grad, {value(ddx), value(it[SampleOperand::Ddy])});
  append_offset(optional, it[SampleOperand::Offset], false);
  if (const ValueId clamp = it[SampleOperand::Clamp]) {
    out_.features.require(Capability::MinLod);
    optional.add(Mask::MinLod, {value(clamp)});
  }
  // Both families run: implicit, explicit, implicit with a reference, explicit with one.
  const uint32_t variant = (reference ? 2 : 0) + (it.op == Op::SampleExplicit ? 1 : 0);
  const auto in_family = [&](spv::Op first) { return static_cast<spv::Op>(static_cast<Word>(first) + variant); };
  read_texels(id, it, in_family(OpImageSampleImplicitLod), in_family(OpImageSparseSampleImplicitLod), operands);
}

void FunctionWriter::write_gather(ValueId id, const Instruction& it) {
  const ValueId reference = it[SampleOperand::Reference];
  const ValueId channel = it[SampleOperand::Reference + 1];
  if (reference && immediate(channel) != 0) context_.error("Vulkan can gather comparisons of the red channel only");
  OperandList operands{0, sampled_image(it[0], it[1]), value(it[SampleOperand::Coordinate]),
                       value(reference ? reference : channel)};
  ImageOperands optional(operands);
  append_offset(optional, it[SampleOperand::Offset], true);
  if (reference) return read_texels(id, it, OpImageDrefGather, OpImageSparseDrefGather, operands);
  read_texels(id, it, OpImageGather, OpImageSparseGather, operands);
}

Word FunctionWriter::query_image(const Instruction& it) {
  const ir::ResourceType resource = resource_of(it[0]);
  const ir::ResourceKindInfo& kind = ir::info(resource.kind);
  if (kind.dimensions == 0) return buffer_length(it[0]);
  const Word type = types_.of(it.type);
  if (it.op == Op::LevelOfDetail) {
    const Word pair = types_.of(module_.types.vector(ir::Scalar::F32, 2));
    const Word levels = compute(OpImageQueryLod, {pair, sampled_image(it[0], it[1]), value(it[2])});
    return compute(OpCompositeExtract, {type, levels, immediate(it[3]) != 0 ? 0U : 1U});
  }
  if (it.op == Op::SampleCount) return compute(OpImageQuerySamples, {type, image(it[0])});
  const bool has_levels = resource.access == ir::ResourceAccess::ReadOnly && !kind.is_multisampled &&
                          resource.kind != ResourceKind::TypedBuffer;
  if (it.op == Op::MipCount) return has_levels ? compute(OpImageQueryLevels, {type, image(it[0])}) : out_.u32(1);
  if (!has_levels) return compute(OpImageQuerySize, {type, image(it[0])});
  return compute(OpImageQuerySizeLod, {type, image(it[0]), it[1] ? any_sign(it[1]) : out_.u32(0)});
}

}  // namespace sheen::spirv
