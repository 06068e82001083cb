// Wave and quad operations, which are SPIR-V's non-uniform group operations over a subgroup.
#include "spirv/emit/function_writer.h"

namespace sheen::spirv {
namespace {

using ir::Op;
using spv::GroupOperation;
using enum spv::Op;

struct ReductionRow {
  spv::Op integers;
  spv::Op floats;
  spv::Op bools;
};

// By Reduction.
constexpr ReductionRow kReductions[] = {
    {OpGroupNonUniformIAdd, OpGroupNonUniformFAdd, OpGroupNonUniformLogicalOr},
    {OpGroupNonUniformIMul, OpGroupNonUniformFMul, OpGroupNonUniformLogicalAnd},
    {OpGroupNonUniformSMin, OpGroupNonUniformFMin, OpGroupNonUniformLogicalAnd},
    {OpGroupNonUniformSMax, OpGroupNonUniformFMax, OpGroupNonUniformLogicalOr},
    {OpGroupNonUniformUMin, OpGroupNonUniformFMin, OpGroupNonUniformLogicalAnd},
    {OpGroupNonUniformUMax, OpGroupNonUniformFMax, OpGroupNonUniformLogicalOr},
    {OpGroupNonUniformBitwiseAnd, OpNop, OpGroupNonUniformLogicalAnd},
    {OpGroupNonUniformBitwiseOr, OpNop, OpGroupNonUniformLogicalOr},
    {OpGroupNonUniformBitwiseXor, OpNop, OpGroupNonUniformLogicalXor},
};

}  // namespace

Word FunctionWriter::wave_operation(const Instruction& it) {
  const Word type = types_.of(it.type);
  if (it.op == Op::WaveMatch) return compute(OpGroupNonUniformPartitionNV, {type, any_sign(it[0])});
  const Word scope = out_.u32(spv::Scope::Subgroup);
  const auto direct = [&](spv::Op op) {
    OperandList operands{type, scope};
    for (const ValueId operand : it.operands()) operands.push_back(value(operand));
    return compute(op, operands);
  };
  const auto count_bits = [&](GroupOperation operation) {
    const Word masks = types_.of(module_.types.vector(ir::Scalar::U32, 4));
    Word ballot = compute(OpGroupNonUniformBallot, {masks, scope, value(it[0])});
    if (it.count > 1) ballot = compute(OpBitwiseAnd, {masks, ballot, any_sign(it[1])});
    return compute(OpGroupNonUniformBallotBitCount, {type, scope, operation, ballot});
  };
  switch (it.op) {
    case Op::WaveIsFirstLane: return direct(OpGroupNonUniformElect);
    case Op::WaveAny: return direct(OpGroupNonUniformAny);
    case Op::WaveAll: return direct(OpGroupNonUniformAll);
    case Op::WaveAllEqual: return direct(OpGroupNonUniformAllEqual);
    case Op::WaveBallot: return direct(OpGroupNonUniformBallot);
    case Op::WaveReadFirst: return direct(OpGroupNonUniformBroadcastFirst);
    case Op::WaveReadLane: return direct(OpGroupNonUniformShuffle);
    case Op::QuadReadLane: return direct(OpGroupNonUniformQuadBroadcast);
    case Op::QuadSwap: return direct(OpGroupNonUniformQuadSwap);
    case Op::WaveCountBits: return count_bits(GroupOperation::Reduce);
    case Op::WavePrefixCountBits:
    case Op::WaveMultiPrefixCountBits: return count_bits(GroupOperation::ExclusiveScan);
    case Op::WaveReduce: return wave_arithmetic(it, GroupOperation::Reduce);
    case Op::WavePrefix: return wave_arithmetic(it, GroupOperation::ExclusiveScan);
    default: return wave_arithmetic(it, GroupOperation::PartitionedExclusiveScanNV);
  }
}

Word FunctionWriter::wave_arithmetic(const Instruction& it, GroupOperation operation) {
  OperandList operands{types_.of(it.type), out_.u32(spv::Scope::Subgroup), operation, value(it[0])};
  const bool is_partitioned = it.op == Op::WaveMultiPrefix;
  out_.features.require(is_partitioned ? spv::Capability::GroupNonUniformPartitionedNV
                                       : spv::Capability::GroupNonUniformArithmetic);
  if (is_partitioned) operands.push_back(value(it[2]));
  const ReductionRow& row = kReductions[immediate(it[1])];
  const ir::Scalar scalar = module_.types[it.type].scalar;
  return compute(scalar == ir::Scalar::Bool  ? row.bools
                 : ir::info(scalar).is_float ? row.floats
                                             : row.integers,
                 operands);
}

}  // namespace sheen::spirv
