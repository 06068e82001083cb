// What lanes do together.
#include <algorithm>

#include "compare/machine.h"

namespace sheen::compare {
namespace {

using ir::Op;
using ir::Reduction;

struct Reducer {
  Op of_integers;
  Op of_floats;
  int identity;  // Of those that a prefix can have.
};
// By Reduction.
constexpr Reducer kReducers[] = {
    {Op::Add, Op::FAdd, 0},  {Op::Mul, Op::FMul, 1},  {Op::SMin, Op::FMin, 0},
    {Op::SMax, Op::FMax, 0}, {Op::UMin, Op::FMin, 0}, {Op::UMax, Op::FMax, 0},
    {Op::And, Op::And, -1},  {Op::Or, Op::Or, 0},     {Op::Xor, Op::Xor, 0},
};

constexpr bool is_prefix(Op op) {
  return op == Op::WavePrefix || op == Op::WavePrefixCountBits || op == Op::WaveMultiPrefix ||
         op == Op::WaveMultiPrefixCountBits;
}

}  // namespace

void Machine::run_together(Wave wave, const Lanes& lanes, const Step& step) {
  if (has_trait(step.op, ir::Trait::Derivative) || step.op >= Op::QuadReadLane) {
    for (Thread* thread : lanes) run_in_quad(wave, lanes, *thread, step);
    return;
  }
  // Helpers take no part, unless they are alone: their loops must end too.
  Lanes active;
  for (Thread* thread : lanes) {
    if (!thread->is_helper || program_.entry().settings.wave_ops_include_helper_lanes) active.push_back(thread);
  }
  for (Thread* thread : lanes) run_in_wave(wave, active.empty() ? lanes : active, *thread, step);
}

void Machine::run_in_quad(Wave wave, const Lanes& lanes, Thread& thread, const Step& step) {
  const auto lane = static_cast<size_t>(&thread - wave.data());
  const size_t own = lane % kQuadLanes;
  // Null if it is idle.
  const auto neighbour = [&](size_t corner) -> Thread* {
    const size_t index = lane - own + corner % kQuadLanes;
    return index < wave.size() && std::ranges::binary_search(lanes, &wave[index]) ? &wave[index] : nullptr;
  };
  const auto value = [&](size_t corner, const Operand& operand, uint32_t i) {
    Thread* other = neighbour(corner);
    return other != nullptr ? other->at(operand, i) : undefined_bits(operand.scalar, variation_, corner);
  };
  if (step.op == Op::Sample || step.op == Op::LevelOfDetail) {
    // The level barely matters, but it does show a sample that was moved to where its neighbours are idle.
    const bool is_whole = neighbour(0) != nullptr && neighbour(1) != nullptr && neighbour(2) != nullptr;
    const uint64_t level = is_whole ? 0 : undefined_bits(ir::Scalar::F32, variation_, lane);
    const double arguments[] = {is_whole ? 0.25 : 0, read_number(ir::Scalar::F32, level).real};
    return sample(thread, step, arguments);
  }
  const Operand& operand = step.operands[0];
  for (uint32_t i = 0; i < step.result.count; ++i) {
    const auto at = [&](size_t corner) { return value(corner, operand, i); };
    uint64_t& result = thread.at(step.result, i);
    switch (step.op) {
      case Op::QuadReadLane: result = at(thread[step.operands[1]]); break;
      case Op::QuadSwap: result = at(own ^ (thread[step.operands[1]] + 1)); break;
      case Op::QuadAny: result = at(0) | at(1) | at(2) | at(3); break;
      case Op::QuadAll: result = at(0) & at(1) & at(2) & at(3); break;
      case Op::DdxFine: result = combine(Op::FSub, step, at(own | 1), at(own & 2)); break;
      case Op::DdyFine: result = combine(Op::FSub, step, at(own | 2), at(own & 1)); break;
      default: result = combine(Op::FSub, step, at(step.op == Op::Ddx || step.op == Op::DdxCoarse ? 1 : 2), at(0));
    }
  }
}

void Machine::run_in_wave(Wave wave, const Lanes& lanes, Thread& thread, const Step& step) const {
  const Operand& result = step.result;
  if (step.op == Op::WaveIsFirstLane) {
    thread[result] = lanes[0] == &thread ? 1 : 0;
    return;
  }
  const Operand& operand = step.operands[0];
  if (step.op == Op::WaveReadFirst || step.op == Op::WaveReadLane) {
    const uint64_t lane = step.op == Op::WaveReadFirst ? lanes[0] - wave.data() : thread[step.operands[1]];
    if (lane >= wave.size() || !std::ranges::binary_search(lanes, &wave[lane])) return set_undefined(thread, result);
    std::copy_n(&wave[lane][operand], result.count, &thread[result]);
    return;
  }

  const bool gives_mask = step.op == Op::WaveBallot || step.op == Op::WaveMatch;
  const bool has_mask = step.op == Op::WaveMultiPrefix || step.op == Op::WaveMultiPrefixCountBits;
  Reduction reduction = step.op == Op::WaveAny ? Reduction::Or : Reduction::Sum;
  if (step.op == Op::WaveAll || step.op == Op::WaveAllEqual) reduction = Reduction::And;
  if (ir::info(step.op).rule == ir::Rule::Lanewise) reduction = static_cast<Reduction>(thread[step.operands[1]]);
  const Reducer reducer = kReducers[static_cast<size_t>(reduction) % std::size(kReducers)];
  const bool is_float = ir::info(result.scalar).is_float;
  for (uint32_t i = 0; i < result.count; ++i) {
    std::optional<uint64_t> total;
    for (Thread* other : lanes) {
      const auto lane = static_cast<uint32_t>(other - wave.data());
      if (is_prefix(step.op) && other >= &thread) break;
      if (has_mask && (thread.word(step.operands.back(), lane / 32) >> lane % 32 & 1) == 0) continue;
      const uint32_t component = gives_mask ? 0 : i;
      uint64_t term = other->at(operand, component);
      if (step.op == Op::WaveAllEqual) term = term == lanes[0]->at(operand, component) ? 1 : 0;
      if (step.op == Op::WaveMatch) term = term == thread[operand] ? 1 : 0;
      if (gives_mask) term = lane / 32 == i ? term << lane % 32 : 0;
      total = total ? combine(is_float ? reducer.of_floats : reducer.of_integers, step, *total, term) : term;
    }
    thread.at(result, i) = total.value_or(is_float ? real_bits(result.scalar, reducer.identity)
                                                   : wrapped(result.scalar, static_cast<uint64_t>(reducer.identity)));
  }
}

}  // namespace sheen::compare
