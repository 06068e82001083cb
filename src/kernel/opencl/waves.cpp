// A wave of threads is a sub-group. Only the non-uniform operations are right when some lanes are elsewhere.
#include "kernel/derivatives.h"
#include "kernel/opencl/function_writer.h"

namespace sheen::kernel::opencl {

using ir::kBool;
using ir::kU32;
using ir::Op;
using enum spv::Op;
using spv::GroupOperation;

namespace {

constexpr uint32_t kBallotWords = 4;

struct Reducer {
  spv::Op integers;
  spv::Op floats = OpNop;
};
// By Reduction.
constexpr Reducer kReducers[] = {{OpGroupNonUniformIAdd, OpGroupNonUniformFAdd},
                                 {OpGroupNonUniformIMul, OpGroupNonUniformFMul},
                                 {OpGroupNonUniformSMin, OpGroupNonUniformFMin},
                                 {OpGroupNonUniformSMax, OpGroupNonUniformFMax},
                                 {OpGroupNonUniformUMin},
                                 {OpGroupNonUniformUMax},
                                 {OpGroupNonUniformBitwiseAnd},
                                 {OpGroupNonUniformBitwiseOr},
                                 {OpGroupNonUniformBitwiseXor}};

spv::Capability capability_of(spv::Op op) {
  if (op == OpGroupNonUniformElect) return spv::Capability::GroupNonUniform;
  if (op <= OpGroupNonUniformAllEqual) return spv::Capability::GroupNonUniformVote;
  if (op <= OpGroupNonUniformBallotFindMSB) return spv::Capability::GroupNonUniformBallot;
  return op == OpGroupNonUniformShuffle ? spv::Capability::GroupNonUniformShuffle
                                        : spv::Capability::GroupNonUniformArithmetic;
}

}  // namespace

Word FunctionWriter::in_sub_group(spv::Op op, TypeId result, Operands operands) {
  out.require(spv::Capability::GroupNonUniform);
  out.require(capability_of(op));
  spirv::OperandList all{out.u32(spv::Scope::Subgroup)};
  all.append(operands);
  return apply(op, result, all);
}

Word FunctionWriter::lane_index() {
  return apply(OpLoad, kU32, {out.built_in(spv::BuiltIn::SubgroupLocalInvocationId, kU32)});
}

Word FunctionWriter::ballot(Word truth) {
  return in_sub_group(OpGroupNonUniformBallot, module.types.vector(ir::Scalar::U32, kBallotWords), {truth});
}

// The first lane's value, or a chosen one's. OpenCL moves no bools.
Word FunctionWriter::exchange(spv::Op op, TypeId type, Word value, Word lane) {
  if (type != kBool) return lane == 0 ? in_sub_group(op, type, {value}) : in_sub_group(op, type, {value, lane});
  const Word moved = exchange(op, kU32, compute(Op::UConvert, kU32, kBool, {value}), lane);
  return apply(OpINotEqual, kBool, {moved, out.u32(0)});
}

Word FunctionWriter::reduce(ir::Reduction reduction, GroupOperation extent, TypeId type, Word value) {
  if (type == kBool) {
    const Word reduced = reduce(reduction, extent, kU32, compute(Op::UConvert, kU32, kBool, {value}));
    return apply(OpINotEqual, kBool, {reduced, out.u32(0)});
  }
  const Reducer& row = kReducers[static_cast<size_t>(reduction)];
  return in_sub_group(info(module.types[type].scalar).is_float ? row.floats : row.integers, type, {extent, value});
}

Word FunctionWriter::across_lanes(const Instruction& it) {
  if (it.op == Op::WaveIsFirstLane) return in_sub_group(OpGroupNonUniformElect, kBool, {});
  const Word value = (*this)[it[0]];
  const auto reduction = [&] { return static_cast<ir::Reduction>(immediate(module, it[1])); };
  switch (it.op) {
    case Op::WaveAny: return in_sub_group(OpGroupNonUniformAny, kBool, {value});
    case Op::WaveAll: return in_sub_group(OpGroupNonUniformAll, kBool, {value});
    case Op::WaveAllEqual: {
      const TypeId compared = type(it[0]);
      const Word first = exchange(OpGroupNonUniformBroadcastFirst, compared, value);
      const Op equal = info(module.types[compared].scalar).is_float ? Op::FEq : Op::Eq;
      return in_sub_group(OpGroupNonUniformAll, kBool, {compute(equal, kBool, compared, {value, first})});
    }
    case Op::WaveBallot: return ballot(value);
    case Op::WaveCountBits:
      return in_sub_group(OpGroupNonUniformBallotBitCount, kU32, {GroupOperation::Reduce, ballot(value)});
    case Op::WavePrefixCountBits:
      return in_sub_group(OpGroupNonUniformBallotBitCount, kU32, {GroupOperation::ExclusiveScan, ballot(value)});
    case Op::WaveReadFirst: return exchange(OpGroupNonUniformBroadcastFirst, it.type, value);
    case Op::WaveReadLane:
      return exchange(OpGroupNonUniformShuffle, it.type, value,
                      apply(OpBitwiseAnd, kU32, {(*this)[it[1]], out.u32(out.program.wave_size - 1)}));
    case Op::WaveReduce: return reduce(reduction(), GroupOperation::Reduce, it.type, value);
    case Op::WavePrefix: return reduce(reduction(), GroupOperation::ExclusiveScan, it.type, value);
    case Op::WaveMatch: return match(it);
    case Op::WaveMultiPrefix:
    case Op::WaveMultiPrefixCountBits: return partitioned_prefix(it);
    default: return within_quads(it);
  }
}

Word FunctionWriter::within_quads(const Instruction& it) {
  const Word value = (*this)[it[0]];
  // The value of the lane whose number has the bits `cleared` cleared and then `flipped` flipped.
  const auto from = [&](uint32_t cleared, Word flipped) {
    const Word lane = apply(OpBitwiseAnd, kU32, {lane_index(), out.u32(~cleared)});
    return exchange(OpGroupNonUniformShuffle, it.type, value, apply(OpBitwiseXor, kU32, {lane, flipped}));
  };
  if (const Derivative* lanes = find(kDerivatives, it.op))
    return apply(OpFSub, it.type, {from(lanes->cleared, out.u32(lanes->direction)), from(lanes->cleared, out.u32(0))});
  switch (it.op) {
    case Op::QuadSwap: return from(0, out.u32(immediate(module, it[1]) % 3 + 1));
    case Op::QuadReadLane: return from(3, apply(OpBitwiseAnd, kU32, {(*this)[it[1]], out.u32(kQuadSize - 1)}));
    default: {
      // A ballot leaves out idle lanes, whose values a shuffle would give.
      const bool is_any = it.op == Op::QuadAny;
      const Word votes = ballot(is_any ? value : compute(Op::Not, kBool, kBool, {value}));
      const Word corner = apply(OpBitwiseAnd, kU32, {lane_index(), out.u32(0 - kQuadSize)});
      const Word word = apply(OpVectorExtractDynamic, kU32, {votes, apply(OpUDiv, kU32, {corner, out.u32(32)})});
      const Word quad = apply(OpBitwiseAnd, kU32, {compute(Op::UShr, kU32, kU32, {word, corner}), out.u32(0xf)});
      return apply(is_any ? OpINotEqual : OpIEqual, kBool, {quad, out.u32(0)});
    }
  }
}

// Lanes with equal keys are a class. All lanes take a turn for each lane, in which `body(is_member)` runs for its
// class, so no lane leaves before another. Each gets what its own class's turns gave.
template <class Body>
Word FunctionWriter::for_each_class(TypeId result, std::span<const Word> keys, TypeId key_type, Body body) {
  return repeat(out.program.wave_size, result, out.zero(result), [&](Word lane, Word so_far) {
    // An idle lane's keys are anything, and at worst repeat a class.
    Word is_member = 0;
    for (const Word key : keys) {
      const Word agrees =
          compute(Op::Eq, kBool, key_type, {key, exchange(OpGroupNonUniformShuffle, key_type, key, lane)});
      is_member = is_member == 0 ? agrees : apply(OpLogicalAnd, kBool, {is_member, agrees});
    }
    const Word value = body(is_member);
    const uint32_t count = module.types[result].count;
    const Word chosen =
        count == 1 ? is_member
                   : construct(module.types.vector(ir::Scalar::Bool, count), SmallVector<Word>(count, is_member));
    return apply(OpSelect, result, {chosen, value, so_far});
  });
}

// Floats match by their bits.
Word FunctionWriter::match(const Instruction& it) {
  const ir::ScalarInfo& scalar = info(module.types[type(it[0])].scalar);
  const TypeId bits = !scalar.is_float    ? type(it[0])
                      : scalar.bits == 16 ? ir::scalar_type(ir::Scalar::U16)
                      : scalar.bits == 32 ? kU32
                                          : kAddress;
  const Word key = scalar.is_float ? apply(OpBitcast, bits, {(*this)[it[0]]}) : (*this)[it[0]];
  return for_each_class(it.type, {&key, 1}, bits, [&](Word is_member) { return ballot(is_member); });
}

// The masks of one partition are alike in the bits of the active lanes.
Word FunctionWriter::partitioned_prefix(const Instruction& it) {
  const bool counts = it.op == Op::WaveMultiPrefixCountBits;
  const Word value = counts ? compute(Op::UConvert, kU32, kBool, {(*this)[it[0]]}) : (*this)[it[0]];
  const auto reduction = counts ? ir::Reduction::Sum : static_cast<ir::Reduction>(immediate(module, it[1]));
  const Word active = ballot((*this)[module.boolean(true)]);
  SmallVector<Word> keys;
  for (uint32_t i = 0; i * 32 < out.program.wave_size; ++i) {
    keys.push_back(
        apply(OpBitwiseAnd, kU32, {component(it[it.count - 1], i), apply(OpCompositeExtract, kU32, {active, i})}));
  }
  return for_each_class(it.type, keys, kU32, [&](Word is_member) {
    return when(is_member, it.type, [&] { return reduce(reduction, GroupOperation::ExclusiveScan, it.type, value); });
  });
}

}  // namespace sheen::kernel::opencl
