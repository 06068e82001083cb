#include <array>
#include <optional>

#include "dxil/counterparts.h"
#include "dxil/write/overload.h"
#include "dxil/write/selector.h"

namespace sheen::dxil {
namespace {

using ir::Op;
using ir::ValueId;

constexpr auto kDirectCalls = [] {
  std::array<std::optional<DxOp>, std::size(ir::op_table::kRows)> calls{};
  for (const Counterpart& pair : kArithmeticCalls) calls[static_cast<size_t>(pair.op)] = pair.call;
  return calls;
}();

}  // namespace

ValueId Selector::select_arithmetic(ValueId old, const Instruction& instruction) {
  if (const std::optional<DxOp> op = kDirectCalls[static_cast<size_t>(instruction.op)]) {
    return call_overloaded(*op, copies_.operands(instruction));
  }
  switch (instruction.op) {
    case Op::Shl:
    case Op::SShr:
    case Op::UShr: return select_shift(instruction);
    case Op::UFirstBitHigh: return select_first_bit_high(DxOp::UFirstBitHigh, copies_[instruction[0]]);
    case Op::SFirstBitHigh: return select_first_bit_high(DxOp::SFirstBitHigh, copies_[instruction[0]]);
    case Op::Fma:
      return call_overloaded(types_[instruction.type].scalar == Scalar::F64 ? DxOp::Fma : DxOp::FMad,
                             copies_.operands(instruction));
    case Op::FDot: return select_dot(instruction);
    case Op::F32ToF16: return call_on_each(DxOp::F32ToF16, instruction.type, copies_[instruction[0]]);
    case Op::F16ToF32: return call_on_each(DxOp::F16ToF32, instruction.type, copies_[instruction[0]]);
    case Op::Any: return call(DxOp::ReduceOr, instruction.type, copies_.operands(instruction));
    case Op::All: return call(DxOp::ReduceAnd, instruction.type, copies_.operands(instruction));
    case Op::MakeDouble: return call(DxOp::MakeDouble, instruction.type, copies_.operands(instruction));
    case Op::SplitDouble:
      return first_fields(call(DxOp::SplitDouble, result_struct(Result::SplitDouble), {copies_[instruction[0]]}), 2);
    default: return instruction.op >= Op::Dot2AddHalf ? select_packed(instruction) : copies_.copy(old);
  }
}

ValueId Selector::select_shift(const Instruction& instruction) {
  const ValueId value = copies_[instruction[0]];
  const ValueId mask = module_.integer(instruction.type, overload_of(types_[instruction.type].scalar).bits - 1);
  const ValueId count = builder_.binary(Op::And, copies_[instruction[1]], mask);
  if (ir::is_constant(count)) return builder_.binary(instruction.op, value, count);
  const DxOp op = instruction.op == Op::Shl ? DxOp::Shl : instruction.op == Op::SShr ? DxOp::SShr : DxOp::UShr;
  return call(op, instruction.type, {value, count});
}

ValueId Selector::select_first_bit_high(DxOp op, ValueId value) {
  const TypeId type = types_.with_scalar(builder_.type_of(value), Scalar::U32);
  const ValueId from_top = call(op, type, {value});
  const ValueId from_bottom =
      builder_.binary(Op::Sub, module_.integer(type, overload_of(scalar_of(value)).bits - 1), from_top);
  const ValueId none = module_.integer(type, -1);
  return builder_.select(builder_.compare(Op::Eq, from_top, none), none, from_bottom);
}

ValueId Selector::select_dot(const Instruction& instruction) {
  if (is_long(builder_.type_of(copies_[instruction[0]])) && types_[instruction.type].scalar != Scalar::F64) {
    return call(DxOp::VectorDot, instruction.type, copies_.operands(instruction));
  }
  ValueList left = builder_.parts(copies_[instruction[0]]);
  const ValueList right = builder_.parts(copies_[instruction[1]]);
  constexpr std::array kDots{DxOp::Dot2, DxOp::Dot3, DxOp::Dot4};
  if (const uint32_t count = left.size(); count <= 4 && types_[instruction.type].scalar != Scalar::F64) {
    left.append(right);
    return call(kDots[count - 2], instruction.type, left);
  }
  ValueId sum = builder_.binary(Op::FMul, left[0], right[0]);
  for (uint32_t i = 1; i < left.size(); ++i) sum = call(DxOp::FMad, instruction.type, {left[i], right[i], sum});
  return sum;
}

ValueId Selector::select_packed(const Instruction& instruction) {
  const ValueList operands = copies_.operands(instruction);
  switch (instruction.op) {
    case Op::Dot2AddHalf: {
      const Scalar half = module_.has_native_16bit ? Scalar::F16 : Scalar::MinF16;
      ValueList arguments{operands[2]};
      append_padded(arguments, instruction[0], half, 2);
      append_padded(arguments, instruction[1], half, 2);
      return call(DxOp::Dot2AddHalf, instruction.type, arguments);
    }
    case Op::Dot4AddS8: return call(DxOp::Dot4AddS8, instruction.type, {operands[2], operands[0], operands[1]});
    case Op::Dot4AddU8: return call(DxOp::Dot4AddU8, instruction.type, {operands[2], operands[0], operands[1]});
    case Op::UnpackS8:
    case Op::UnpackU8:
      return first_fields(call(DxOp::Unpack4x8, result_struct(Result::Four, types_[instruction.type].scalar),
                               {u32(instruction.op == Op::UnpackS8 ? 1 : 0), operands[0]}),
                          4);
    default: {
      ValueList arguments{u32(instruction.op == Op::Pack8 ? 0 : instruction.op == Op::PackClampU8 ? 1 : 2)};
      arguments.append(builder_.parts(operands[0]));
      return call(DxOp::Pack4x8, instruction.type, arguments);
    }
  }
}

ValueId Selector::pick(ir::Values choices, ValueId index) {
  ValueId picked = choices[0];
  for (uint32_t i = 1; i < choices.size(); ++i) {
    picked = builder_.select(builder_.compare(Op::Eq, index, u32(i)), choices[i], picked);
  }
  return picked;
}

}  // namespace sheen::dxil
