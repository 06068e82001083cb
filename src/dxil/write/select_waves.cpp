#include "dxil/counterparts.h"
#include "dxil/write/selector.h"

namespace sheen::dxil {

using ir::ValueId;

ValueId Selector::select_reduction(const Instruction& instruction) {
  const ReductionCodes& codes = kReductions[constant(instruction[1])];
  const ValueId value = copies_[instruction[0]];
  const ValueId sign = u32(codes.is_unsigned ? 1 : 0);
  if (instruction.op == Op::WaveMultiPrefix) {
    ValueList arguments{value};
    arguments.append(builder_.parts(copies_[instruction[2]]));
    arguments.append(ValueList{u32(codes.multi_prefix_code), sign});
    return call_overloaded(DxOp::WaveMultiPrefixOp, arguments);
  }
  if (codes.is_bitwise) return call_overloaded(DxOp::WaveActiveBit, {value, u32(codes.code)});
  return call_overloaded(instruction.op == Op::WavePrefix ? DxOp::WavePrefixOp : DxOp::WaveActiveOp,
                         {value, u32(codes.code), sign});
}

ValueId Selector::select_wave(const Instruction& instruction) {
  ValueList operands = copies_.operands(instruction);
  const auto plain = [&](DxOp op) { return call(op, instruction.type, operands); };
  switch (instruction.op) {
    case Op::WaveLaneIndex: return plain(DxOp::WaveLaneIndex);
    case Op::WaveLaneCount: return plain(DxOp::WaveLaneCount);
    case Op::WaveIsFirstLane: return plain(DxOp::WaveIsFirstLane);
    case Op::WaveAny: return plain(DxOp::WaveAny);
    case Op::WaveAll: return plain(DxOp::WaveAll);
    case Op::WaveAllEqual: return plain(DxOp::WaveAllEqual);
    case Op::WaveCountBits: return plain(DxOp::WaveCountBits);
    case Op::WavePrefixCountBits: return plain(DxOp::WavePrefixCountBits);
    case Op::WaveReadFirst: return plain(DxOp::WaveReadFirst);
    case Op::WaveReadLane: return plain(DxOp::WaveReadLane);
    case Op::QuadReadLane: return plain(DxOp::QuadReadLane);
    case Op::WaveBallot: return first_fields(call(DxOp::WaveBallot, result_struct(Result::Four), operands), 4);
    case Op::WaveMatch: return call_overloaded(DxOp::WaveMatch, operands);
    case Op::QuadSwap: return call_overloaded(DxOp::QuadSwap, operands);
    case Op::WaveMultiPrefixCountBits:
      operands.pop_back();
      append_padded(operands, instruction[1], Scalar::U32, 4);
      return plain(DxOp::WaveMultiPrefixCountBits);
    case Op::QuadAny:
    case Op::QuadAll: {
      const bool needs_all = instruction.op == Op::QuadAll;
      if (model_ >= info(DxOp::QuadVote).least_model) {
        return call(DxOp::QuadVote, ir::kBool, {operands[0], u32(needs_all ? 1 : 0)});
      }
      const ValueId own = convert(operands[0], Scalar::U32);
      ValueId vote = own;
      for (uint32_t direction = 0; direction < 3; ++direction) {
        vote =
            builder_.binary(needs_all ? Op::And : Op::Or, vote, call(DxOp::QuadSwap, ir::kU32, {own, u32(direction)}));
      }
      return convert(vote, Scalar::Bool);
    }
    default: return select_reduction(instruction);
  }
}

}  // namespace sheen::dxil
