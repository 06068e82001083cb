// Texels, which Vulkan always reads four components of.
#include <array>

#include "spirv/interface/images.h"
#include "spirv/lower/lowering.h"

namespace sheen::spirv {
namespace {

using ir::Op;
using ir::Scalar;
using ir::ValueId;

// The standard patterns of 1, 2, 4, 8 and 16 samples, in sixteenths of a pixel. That of n starts at n - 1.
constexpr std::array<int8_t, 2> kSamplePositions[] = {
    {0, 0},  {4, 4},   {-4, -4}, {-2, -6}, {6, -2}, {-6, 2},  {2, 6},  {1, -3}, {-1, 3},  {5, 1}, {-3, -5},
    {-5, 5}, {-7, -1}, {3, 7},   {7, -7},  {1, 1},  {-1, -3}, {-3, 2}, {4, -1}, {-5, -2}, {2, 5}, {5, 3},
    {3, -5}, {-2, 6},  {0, -7},  {-4, -6}, {-6, 4}, {-8, 0},  {7, -4}, {6, 7},  {-7, -8}};
constexpr uint32_t kMostSamples = 16;

}  // namespace

ValueId Lowering::read_texels(const Instruction& it) {
  const bool compares = it.op != Op::TexelLoad && it[ir::SampleOperand::Reference];
  const Scalar element = types_[types_.resource_of(builder_.type_of(it[0])).element].scalar;
  const ir::Type wanted = types_[it.type];
  const Scalar texel = texel_scalar(element);
  if (compares && !ir::info(texel).is_float) return unsupported(it, "comparing integer texels");

  ValueList operands(it.operands());
  if (it.op != Op::TexelLoad) {
    for (ValueId& operand : operands) {
      const ir::Type type = operand ? shape_of(operand) : ir::Type{};
      if (type.is_numeric())
        operand = convert(operand, type.scalar, type.scalar == Scalar::U16 ? Scalar::I32 : texel_scalar(type.scalar));
    }
  }
  const uint32_t count = compares && it.op != Op::Gather ? 1 : 4;
  last_texels_ = builder_.emit(it.op, types_.numeric(ir::info(texel).value, count), operands);
  ValueList components;
  for (uint32_t i = 0; i < wanted.count; ++i) components.push_back(builder_.extract(last_texels_, i));
  return convert(builder_.vector(components), texel, wanted.scalar);
}

ValueId Lowering::write_texel(const Instruction& it) {
  const Scalar element = types_[types_.resource_of(builder_.type_of(it[0])).element].scalar;
  return builder_.emit(it.op, it.type, {it[0], it[1], it[2], convert(it[3], element, texel_scalar(element))});
}

// Vulkan cannot ask an image for its pattern, so this assumes the standard one. A sample that it lacks is at zero.
ValueId Lowering::sample_position(const Instruction& it) {
  if (!sample_positions_) {
    ValueList positions;
    for (const auto& [x, y] : kSamplePositions) {
      positions.push_back(
          module_.composite(it.type, ValueList{module_.real(ir::kF32, x / 16.0), module_.real(ir::kF32, y / 16.0)}));
    }
    const TypeId table = types_.array(it.type, positions.size());
    sample_positions_ = module_.globals.add({.name = "sample_positions",
                                             .space = ir::Space::Constant,
                                             .type = table,
                                             .initializer = module_.composite(table, positions)});
  }
  const ValueId count = builder_.emit(Op::SampleCount, ir::kU32, {it[0]});
  const ValueId is_standard = builder_.compare(Op::ULe, count, module_.u32(kMostSamples));
  const ValueId exists = builder_.binary(Op::And, is_standard, builder_.compare(Op::ULt, it[1], count));
  const ValueId index =
      builder_.select(exists, builder_.binary(Op::Add, add(count, UINT32_MAX), it[1]), module_.u32(0));
  return builder_.load(builder_.access(module_.address(sample_positions_), index));
}

}  // namespace sheen::spirv
