// A wave is one packet, so what its lanes tell one another is a shuffle.
#include <cmath>

#include "kernel/derivatives.h"
#include "kernel/packet/packetizer.h"

namespace sheen::kernel {

using namespace ir;

namespace {

constexpr uint32_t kWordBits = 32;
constexpr uint32_t kBallotWords = 4;

struct Combiner {
  Op integers;
  Op floats = Op::Nop;
};
// By Reduction.
constexpr Combiner kCombiners[] = {{Op::Add, Op::FAdd},
                                   {Op::Mul, Op::FMul},
                                   {Op::SMin, Op::FMin},
                                   {Op::SMax, Op::FMax},
                                   {Op::UMin},
                                   {Op::UMax},
                                   {Op::And},
                                   {Op::Or},
                                   {Op::Xor}};

}  // namespace

// Runs `step(lane, is_active, state)` for each lane in turn, and gives the last state.
template <class Step>
ValueList Packetizer::for_each_lane(ValueList state, Step step) {
  const ValueId active = builder_.convert(Op::UConvert, Scalar::U32, mask_);
  state.push_back(u32(0));
  const ValueId loop = builder_.begin_loop(state);
  const ValueId lane = state.back();
  state.pop_back();
  step(lane, widen(builder_.compare(Op::Ne, builder_.extract(active, lane), u32(0))), state);
  builder_.begin_if(builder_.compare(Op::Eq, lane, u32(lanes_ - 1)));
  builder_.break_to(loop, state);
  builder_.end();
  state.push_back(builder_.binary(Op::Add, lane, u32(1)));
  builder_.continue_to(loop, state);
  return builder_.end();
}

ValueList Packetizer::across_lanes(const Instruction& it) {
  if (it.op == Op::WaveIsFirstLane) return {builder_.compare(Op::Eq, lane_numbers(), widen(first_lane()))};
  const ValueId values = wide(it[0]);
  const bool is_float = info(types_[builder_.type_of(values)].scalar).is_float;
  const auto combiner = [&] {
    const Combiner& row = kCombiners[immediate(module_, it[1])];
    return is_float ? row.floats : row.integers;
  };
  const auto all_active = [&](ValueId truths) { return all(or_identity(Op::And, mask_, truths)); };
  const auto ones = [&] { return builder_.convert(Op::UConvert, Scalar::U32, values); };
  switch (it.op) {
    case Op::WaveAny: return {any(both(mask_, values))};
    case Op::WaveAll: return {all_active(values)};
    case Op::WaveAllEqual:
      return {all_active(builder_.compare(is_float ? Op::FEq : Op::Eq, values, widen(first_active(copy_of(it[0])))))};
    case Op::WaveBallot: return ballot(both(mask_, values));
    case Op::WaveCountBits: return {count_lanes(both(mask_, values))};
    case Op::WavePrefixCountBits: return {prefix(Op::Add, mask_, ones())};
    case Op::WaveReadFirst: return {first_active(copy_of(it[0]))};
    case Op::WaveReadLane: {
      if (uniformity_.is_uniform(it[0])) return {copy_of(it[0])};
      const ValueId lane = both(copy_of(it[1]), like(copy_of(it[1]), lanes_ - 1));
      return {count_of(lane) == 1 ? builder_.extract(values, lane)
                                  : emit(builder_, KernelOp::Permute, builder_.type_of(values), {values, lane})};
    }
    case Op::WaveReduce: return {reduce(combiner(), mask_, values)};
    case Op::WavePrefix: return {prefix(combiner(), mask_, values)};
    case Op::WaveMatch: return match(values);
    case Op::WaveMultiPrefix: return {partitioned_prefix(combiner(), values, it[2])};
    case Op::WaveMultiPrefixCountBits: return {partitioned_prefix(Op::Add, ones(), it[1])};
    default: return {within_quads(it)};
  }
}

ValueId Packetizer::within_quads(const Instruction& it) {
  const ValueId values = wide(it[0]);
  // In each lane, the value of the lane whose number has the bits `cleared` cleared and then `flipped` flipped.
  const auto from = [&](ValueId source, uint32_t cleared, uint32_t flipped) {
    return shuffle_by(source, {}, lanes_, [&](uint32_t i) { return (i & ~cleared) ^ flipped; });
  };
  if (const Derivative* lanes = find(kDerivatives, it.op)) {
    const ValueId far = from(values, lanes->cleared, lanes->direction);
    return builder_.binary(Op::FSub, far, from(values, lanes->cleared, 0));
  }
  switch (it.op) {
    case Op::QuadSwap: return from(values, 0, immediate(module_, it[1]) % 3 + 1);
    case Op::QuadReadLane: {
      if (is_constant(it[1])) return from(values, 3, immediate(module_, it[1]) % kQuadSize);
      const ValueId corners = constants(kU32, lanes_, [](uint32_t i) { return i - i % kQuadSize; });
      const ValueId lanes = builder_.binary(Op::Or, corners, both(wide(it[1]), like(corners, kQuadSize - 1)));
      return emit(builder_, KernelOp::Permute, builder_.type_of(values), {values, lanes});
    }
    default: {
      const Op op = it.op == Op::QuadAny ? Op::Or : Op::And;
      ValueId truths = or_identity(op, mask_, values);
      for (const uint32_t flipped : {1, 2}) truths = builder_.binary(op, truths, from(truths, 0, flipped));
      return truths;
    }
  }
}

ValueId Packetizer::identity(Op op, TypeId scalar) {
  const uint64_t sign = uint64_t{1} << (info(types_[scalar].scalar).bits - 1);
  switch (op) {
    case Op::Mul: return module_.integer(scalar, 1);
    case Op::And:
    case Op::UMin: return scalar == kBool ? module_.boolean(true) : module_.integer(scalar, -1);
    case Op::SMin: return module_.constant(scalar, sign - 1);
    case Op::SMax: return module_.constant(scalar, sign);
    case Op::FMul: return module_.real(scalar, 1);
    case Op::FMin:
    case Op::FMax: return module_.real(scalar, NAN);
    default: return module_.zero(scalar);
  }
}

ValueId Packetizer::or_identity(Op op, ValueId mask, ValueId values) {
  return builder_.select(mask, values, widen(identity(op, types_[builder_.type_of(values)].element)));
}

ValueId Packetizer::reduce(Op op, ValueId mask, ValueId values) {
  values = or_identity(op, mask, values);
  for (uint32_t count = lanes_ / 2; count != 0; count /= 2) {
    const ValueId low = slice(values, 0, count);
    values = builder_.binary(op, low, slice(values, count, count));
  }
  return values;
}

// Of the lanes before each one.
ValueId Packetizer::prefix(Op op, ValueId mask, ValueId values) {
  const ValueId nothing = widen(identity(op, types_[builder_.type_of(values)].element));
  const auto shifted = [&](ValueId source, uint32_t distance) {
    return shuffle_by(nothing, source, lanes_, [&](uint32_t i) { return lanes_ + i - distance; });
  };
  values = shifted(or_identity(op, mask, values), 1);
  for (uint32_t distance = 1; distance < lanes_; distance *= 2)
    values = builder_.binary(op, shifted(values, distance), values);
  return values;
}

ValueList Packetizer::ballot(ValueId mask) {
  ValueList words(kBallotWords, u32(0));
  for (uint32_t i = 0; i * kWordBits < lanes_; ++i) words[i] = emit(builder_, KernelOp::MaskBits, kU32, {mask, u32(i)});
  return words;
}

ValueId Packetizer::count_lanes(ValueId mask) {
  ValueId count = u32(0);
  for (const ValueId word : ballot(mask)) count = builder_.binary(Op::Add, count, builder_.unary(Op::CountBits, word));
  return count;
}

// Floats match by their bits.
ValueList Packetizer::match(ValueId values) {
  const ScalarInfo& scalar = info(types_[builder_.type_of(values)].scalar);
  if (scalar.is_minimum && scalar.is_float) values = builder_.convert(Op::FConvert, Scalar::F32, values);
  if (scalar.is_float) {
    values = builder_.convert(Op::Bitcast,
                              scalar.bits == 16   ? Scalar::U16
                              : scalar.bits == 32 ? Scalar::U32
                                                  : Scalar::U64,
                              values);
  }
  const ValueId none = widen(u32(0));
  ValueList words = for_each_lane(
      ValueList((lanes_ + kWordBits - 1) / kWordBits, none), [&](ValueId lane, ValueId is_active, ValueList& state) {
        const ValueId matches =
            both(is_active, builder_.compare(Op::Eq, values, widen(builder_.extract(values, lane))));
        const ValueId word = builder_.binary(Op::UDiv, lane, u32(kWordBits));
        const ValueId bit = builder_.binary(Op::Shl, u32(1), lane);
        for (uint32_t i = 0; i < state.size(); ++i) {
          const ValueId added = widen(builder_.select(builder_.compare(Op::Eq, word, u32(i)), bit, u32(0)));
          state[i] = builder_.binary(Op::Or, state[i], builder_.select(matches, added, none));
        }
      });
  words.resize(kBallotWords, none);
  return words;
}

ValueId Packetizer::partitioned_prefix(Op op, ValueId values, ValueId old_partition) {
  ValueList words = components(old_partition);
  for (ValueId& word : words) word = widen(word);
  const ValueId nothing = widen(identity(op, types_[builder_.type_of(values)].element));
  return for_each_lane({nothing}, [&](ValueId lane, ValueId is_active, ValueList& state) {
    ValueId word = words[0];
    for (uint32_t i = 1; i * kWordBits < lanes_; ++i) {
      word = builder_.select(builder_.compare(Op::ULe, u32(i * kWordBits), lane), words[i], word);
    }
    const ValueId bit = both(word, widen(builder_.binary(Op::Shl, u32(1), lane)));
    ValueId counts = both(is_active, builder_.compare(Op::Ne, bit, like(bit, 0)));
    counts = both(counts, builder_.compare(Op::ULt, widen(lane), lane_numbers()));
    state[0] = builder_.select(counts, builder_.binary(op, state[0], widen(builder_.extract(values, lane))), state[0]);
  })[0];
}

}  // namespace sheen::kernel
