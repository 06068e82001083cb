// The arithmetic that Vulkan lacks, or has only at some widths.
#include <limits>

#include "ir/expand.h"
#include "spirv/lower/lowering.h"

namespace sheen::spirv {

using ir::Op;
using ir::Scalar;
using ir::TypeKind;
using ir::ValueId;

ValueId Lowering::arithmetic(const Instruction& it) {
  const auto bits = [&] { return ir::info(shape_of(it[0]).scalar).bits; };
  if (it.op >= Op::Msad && it.op <= Op::PackClampU8) return ir::expand(builder_, it.op, it.type, it.operands());
  if ((it.op >= Op::DdxCoarse && it.op <= Op::Ddy) || it.op == Op::Fwidth)
    return bits() == 32 ? keep(it) : in_32_bits(it);
  switch (it.op) {
    case Op::Extract: return ir::is_local(it[1]) && shape_of(it[0]).kind == TypeKind::Matrix ? pick_row(it) : keep(it);
    case Op::Select: return types_[it.type].kind == TypeKind::Matrix ? select_rows(it) : keep(it);
    case Op::Or: return pack_halves(it);
    case Op::ReverseBits:
    case Op::CountBits:
    case Op::FirstBitLow:
    case Op::UFirstBitHigh:
    case Op::SFirstBitHigh:
      if (bits() != 64) return bits() == 16 ? short_bit_operation(it) : keep(it);
      return types_[it.type].count > 1 ? each_component(it) : long_bit_operation(it);
    case Op::IsFinite: {
      const ValueId magnitude = builder_.unary(Op::FAbs, it[0]);
      return builder_.compare(Op::FLt, magnitude,
                              module_.real(builder_.type_of(it[0]), std::numeric_limits<double>::infinity()));
    }
    case Op::F32ToF16: {
      if (types_[it.type].count > 1) return each_component(it);
      const ValueId pair = builder_.vector(ValueList{it[0], module_.zero(ir::kF32)});
      return pure(opcode(GLSLstd450PackHalf2x16), it.type, {pair});
    }
    case Op::F16ToF32: return types_[it.type].count > 1 ? each_component(it) : unpack_half(it[0]);
    case Op::MakeDouble: return pure(opcode(spv::Op::OpBitcast), it.type, {builder_.vector(it.operands())});
    case Op::SplitDouble: return pure(opcode(spv::Op::OpBitcast), it.type, {it[0]});
    default: return keep(it);
  }
}

// Lowers the operation once for each component of its first operand.
ValueId Lowering::each_component(const Instruction& it) {
  ValueList operands(it.operands());
  Instruction scalar = it;
  scalar.type = types_[it.type].element;
  scalar.first = operands.data();
  ValueList results = builder_.parts(it[0]);
  for (ValueId& component : results) {
    operands[0] = component;
    component = rewrite(scalar);
  }
  return builder_.vector(results);
}

ValueId Lowering::in_32_bits(const Instruction& it) {
  const ValueId result = builder_.unary(it.op, builder_.convert(Op::FConvert, Scalar::F32, it[0]));
  return builder_.convert(Op::FConvert, types_[it.type].scalar, result);
}

ValueId Lowering::pick_row(const Instruction& it) {
  const ValueList rows = builder_.parts(it[0]);
  ValueId picked = rows[0];
  for (uint32_t i = 1; i < rows.size(); ++i) {
    picked = builder_.select(builder_.compare(Op::Eq, it[1], module_.u32(i)), rows[i], picked);
  }
  return picked;
}

ValueId Lowering::select_rows(const Instruction& it) {
  ValueList rows = builder_.parts(it[1]);
  for (uint32_t i = 0; i < rows.size(); ++i) rows[i] = builder_.select(it[0], rows[i], builder_.extract(it[2], i));
  return builder_.construct(it.type, rows);
}

// One instruction unpacks both halves of a word, so a shift or mask that picks one is not needed.
ValueId Lowering::unpack_half(ValueId word) {
  const auto operand_of = [&](ValueId value, Op op, uint64_t constant) {
    const Instruction definition = builder_[value];
    return definition.op == op && module_.bits(definition[1]) == constant ? definition[0] : ValueId{};
  };
  if (const ValueId unmasked = operand_of(word, Op::And, 0xffff)) word = unmasked;
  const ValueId unshifted = operand_of(word, Op::UShr, 16);
  const ValueId halves =
      pure(opcode(GLSLstd450UnpackHalf2x16), types_.vector(Scalar::F32, 2), {unshifted ? unshifted : word});
  return builder_.extract(halves, unshifted ? 1 : 0);
}

// Likewise `f32tof16(a) | f32tof16(b) << 16` is one instruction.
ValueId Lowering::pack_halves(const Instruction& it) {
  const auto packed_alone = [&](ValueId word) {
    const Instruction pack = builder_[word];
    if (pack.op != Op::TargetPure || immediate(pack[0]) != opcode(GLSLstd450PackHalf2x16).bits) return ValueId{};
    const Instruction pair = builder_[pack[1]];
    return pair.op == Op::Construct && module_.bits(pair[1]) == 0 ? pair[0] : ValueId{};
  };
  for (const uint32_t side : {0U, 1U}) {
    const Instruction shift = builder_[it[side]];
    if (shift.op != Op::Shl || shift[1] != module_.u32(16)) continue;
    const ValueList pair{packed_alone(it[1 - side]), packed_alone(shift[0])};
    if (pair[0] && pair[1]) return pure(opcode(GLSLstd450PackHalf2x16), it.type, {builder_.vector(pair)});
  }
  return keep(it);
}

ValueId Lowering::short_bit_operation(const Instruction& it) {
  const ValueId wide = builder_.convert(it.op == Op::SFirstBitHigh ? Op::SConvert : Op::UConvert, Scalar::U32, it[0]);
  const ValueId result = builder_.unary(it.op, wide);
  if (it.op != Op::ReverseBits) return result;
  const ValueId lowered = builder_.binary(Op::UShr, result, module_.integer(builder_.type_of(wide), 16));
  return builder_.convert(Op::UConvert, Scalar::U16, lowered);
}

ValueId Lowering::long_bit_operation(const Instruction& it) {
  ValueId value = it[0];
  if (it.op == Op::SFirstBitHigh) {
    value =
        builder_.binary(Op::Xor, value, builder_.binary(Op::SShr, value, module_.integer(builder_.type_of(value), 63)));
  }
  const Op op = it.op == Op::SFirstBitHigh ? Op::UFirstBitHigh : it.op;
  const ValueId words = pure(opcode(spv::Op::OpBitcast), types_.vector(Scalar::U32, 2), {value});
  const ValueList halves = builder_.parts(builder_.unary(op, words));
  if (op == Op::ReverseBits) {
    return pure(opcode(spv::Op::OpBitcast), it.type, {builder_.vector(ValueList{halves[1], halves[0]})});
  }
  if (op == Op::CountBits) return builder_.binary(Op::Add, halves[0], halves[1]);
  // "None" is all ones: the greatest unsigned number, and below every position when signed.
  const ValueId high = builder_.binary(Op::Or, halves[1], module_.u32(32));
  return builder_.binary(op == Op::FirstBitLow ? Op::UMin : Op::SMax, halves[0], high);
}

}  // namespace sheen::spirv
