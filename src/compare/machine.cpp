// Control flow and arithmetic. A thread runs alone until it needs its neighbours.
#include "compare/machine.h"

#include <algorithm>

namespace sheen::compare {

using ir::Op;

namespace {

// Arithmetic can choose as a branch does, and what it has never chosen is as untried as code that has not run.
uint32_t way_taken(const Step& step, const ir::Numbers& operands, uint64_t result) {
  if (step.result.scalar == ir::Scalar::Bool) return result & 1;
  switch (step.op) {
    case Op::Select: return operands[1].bits == operands[2].bits ? 2 : operands[0].bits & 1;
    case Op::Saturate: return operands[0].real <= 0 ? 0 : operands[0].real < 1 ? 1 : 2;
    case Op::FMin:
    case Op::FMax:
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax: return result == operands[0].bits ? 0 : 1;
    default: return result == 0 ? 0 : 1;  // A zero hides the faults of what it multiplies.
  }
}

}  // namespace

std::array<uint32_t, 3> Launch::group_thread_id(uint32_t thread, const std::array<uint32_t, 3>& size) const {
  const uint32_t z = thread / (size[0] * size[1]);
  thread %= size[0] * size[1];
  if (!is_in_quads) return {thread % size[0], thread / size[0], z};
  const uint32_t quad = thread / kQuadLanes;
  return {quad % (size[0] / 2) * 2 + thread % 2, quad / (size[0] / 2) * 2 + thread / 2 % 2, z};
}

std::array<uint32_t, 2> Launch::pixel(uint32_t thread) const {
  return {group[0] * 6 + thread / kQuadLanes * 2 + thread % 2, group[1] * 6 + thread / 2 % 2};
}

bool Machine::can_run(Op op) {
  const auto is_within = [op](Op first, Op last) { return op >= first && op <= last; };
  return is_within(Op::Nop, Op::Unreachable) || is_within(Op::Construct, Op::Extract) ||
         is_within(Op::Variable, Op::Barrier) || op == Op::FDot || is_within(Op::MakeDouble, Op::SplitDouble) ||
         (is_within(Op::HeapHandle, Op::AttributeAtVertex) && op != Op::Stride) ||
         is_within(Op::WaveLaneIndex, Op::RayQueryGet);
}

Run Machine::run(const Launch& launch, World& world, Variation variation, uint64_t most_steps,
                 std::optional<uint32_t> watched) {
  launch_ = &launch;
  world_ = &world;
  variation_ = variation;
  most_steps_ = most_steps;
  watched_ = watched;
  written_ = {};
  run_ = {};
  run_.outcomes.resize(program_.steps.size());
  if (tables_.empty()) tables_ = program_.tables;
  shared_.assign(program_.shared_cells, kUnset);
  threads_.resize(launch.threads.size());
  for (size_t i = 0; i < threads_.size(); ++i) start(threads_[i], launch.threads[i]);

  std::vector<Wave> waves;
  for (size_t i = 0; i < threads_.size(); i += launch.wave_size)
    waves.push_back(Wave(threads_).subspan(i, std::min<size_t>(launch.wave_size, threads_.size() - i)));
  if (reverses(0)) std::ranges::reverse(waves);
  while (run_.has_ended && !std::ranges::all_of(threads_, &Thread::is_done)) {
    for (const Wave wave : waves) run_to_barrier(wave);
  }

  for (const Thread& thread : threads_) {
    run_.steps += thread.steps;
    if (program_.entry().stage == ir::Stage::Pixel)
      run_.outputs.set({program_.discard_owner, thread.id},
                       {.bits = thread.is_helper, .scalar = ir::Scalar::Bool, .thread = thread.id});
    for (const auto& entry : thread.varyings.entries()) {
      if (!thread.is_helper) run_.outputs.set(entry.place, entry.row);
    }
  }
  return std::move(run_);
}

void Machine::start(Thread& thread, uint32_t id) {
  thread.id = id;
  thread.next = 0;
  thread.steps = 0;
  thread.is_done = thread.is_helper = false;
  thread.registers.resize(program_.register_count);
  thread.cells.assign(program_.local_cells, kUnset);
  thread.queries.assign(1, {});  // For an undefined handle.
  thread.varyings = {};
  for (const Preset& it : program_.presets) {
    uint64_t& bits = thread.registers[it.index];
    bits = it.is_undefined ? undefined_bits(it.scalar, variation_, it.index) : it.bits;
    if (variation_.freedom == Freedom::Rounding && !it.is_precise) bits = refolded(it.scalar, bits, variation_);
  }
}

// In structured code, the lanes at the earliest position are just those that have rejoined there.
void Machine::run_to_barrier(Wave wave) {
  while (run_.has_ended) {
    Lanes lanes;
    uint32_t earliest = UINT32_MAX;
    const bool is_reversed = reverses(1);
    for (size_t i = 0; i < wave.size(); ++i) run_alone(wave[is_reversed ? wave.size() - 1 - i : i]);
    for (Thread& thread : wave) {
      if (thread.is_done || program_.steps[thread.next].position > earliest) continue;
      if (program_.steps[thread.next].position < earliest) lanes.clear();
      earliest = program_.steps[thread.next].position;
      lanes.push_back(&thread);
    }
    if (lanes.empty() || !run_.has_ended) return;
    const Step& step = program_.steps[lanes[0]->next];
    if (step.op != Op::Continue && step.op != Op::Barrier) run_together(wave, lanes, step);
    for (Thread* thread : lanes) {
      const Step& own = program_.steps[thread->next];
      take_step(*thread);
      if (own.op == Op::Continue) jump(*thread, own);
    }
    const Flags<ir::BarrierFlag> syncs{ir::BarrierFlag::SyncGroup};
    if (step.op == Op::Barrier && ((*lanes[0])[step.operands[0]] & syncs.bits()) != 0) return;
  }
}

void Machine::run_alone(Thread& thread) {
  while (!thread.is_done && run_.has_ended) {
    const Step& step = program_.steps[thread.next];
    run_.outcomes[thread.next] |= 1;
    if (step.waits) return;
    take_step(thread);
    if (step.is_arithmetic) {
      run_arithmetic(thread, step);
      continue;
    }
    switch (step.op) {
      case Op::Nop:
      case Op::Block: break;
      case Op::If:
        if (thread[step.operands[0]] == 0) thread.next = step.target + 1;
        break;
      case Op::Switch: thread.next = chosen_case(thread, step) + 1; break;
      case Op::Loop:
      case Op::Break:
      case Op::Continue: jump(thread, step); break;
      case Op::Return:
      case Op::Unreachable: thread.is_done = true; break;
      default: run_other(thread, step);
    }
  }
}

void Machine::take_step(Thread& thread) {
  ++thread.next;
  if (++thread.steps > most_steps_) run_.has_ended = false;
}

void Machine::jump(Thread& thread, const Step& step) {
  if (step.never_ends && !thread.is_helper) {
    run_.has_ended = false;
    run_.endless_thread = thread.id;
  }
  carried_.clear();
  for (const Operand& value : step.operands) {
    for (uint32_t i = 0; i < value.count; ++i) carried_.push_back(thread.at(value, i));
  }
  std::ranges::copy(carried_, thread.registers.begin() + step.result.first);
  thread.next = step.target;
}

uint32_t Machine::chosen_case(Thread& thread, const Step& step) const {
  uint32_t otherwise = 0;
  for (uint32_t arm = step.target; arm != 0; arm = program_.steps[arm].target) {
    if (program_.steps[arm].operands.empty()) otherwise = arm;
    for (const Operand& constant : program_.steps[arm].operands) {
      if (thread[constant] == thread[step.operands[0]]) return arm;
    }
  }
  return otherwise;
}

void Machine::run_arithmetic(Thread& thread, const Step& step) {
  ir::Numbers numbers;
  for (uint32_t i = 0; i < step.result.count; ++i) {
    for (size_t j = 0; j < step.operands.size(); ++j)
      numbers[j] = thread.number(step.operands[j], step.operands[j].count == 1 ? 0 : i);
    thread.at(step.result, i) = calculate(step.op, step.result.scalar, numbers, variation_of(step));
  }
  run_.outcomes[step.position] |= 2U << way_taken(step, numbers, thread[step.result]);
}

uint64_t Machine::combine(Op op, const Step& step, uint64_t a, uint64_t b) const {
  const ir::Scalar scalar = step.result.scalar;
  return calculate(op, scalar, {read_number(scalar, a), read_number(scalar, b)}, variation_of(step));
}

void Machine::set_undefined(Thread& thread, const Operand& value) const {
  for (uint32_t i = 0; i < value.count; ++i)
    thread.at(value, i) = undefined_bits(value.scalar, variation_, value.first + i);
}

void Machine::run_other(Thread& thread, const Step& step) {
  const std::span<const Operand> operands = step.operands;
  const Operand& result = step.result;
  switch (step.op) {
    case Op::Construct: {
      uint64_t* next = &thread[result];
      for (const Operand& part : operands) next = std::copy_n(&thread[part], part.count, next);
      return;
    }
    case Op::Extract:
      if (thread[operands[1]] >= operands[0].count / result.count) return set_undefined(thread, result);
      std::copy_n(&thread.at(operands[0], thread.word(operands[1]) * result.count), result.count, &thread[result]);
      return;
    case Op::FDot:
      for (uint32_t i = 0; i < operands[0].count; ++i) {
        const uint64_t product = combine(Op::FMul, step, thread.at(operands[0], i), thread.at(operands[1], i));
        thread[result] = i == 0 ? product : combine(Op::FAdd, step, thread[result], product);
      }
      return;
    case Op::MakeDouble: thread[result] = thread[operands[0]] | thread[operands[1]] << 32; return;
    case Op::SplitDouble:
      thread.at(result, 0) = thread.word(operands[0]);
      thread.at(result, 1) = thread[operands[0]] >> 32;
      return;
    case Op::Variable:
    case Op::Contents: return thread.set(result, thread.place(operands[0]));
    case Op::Access:
    case Op::RawPointer:
    case Op::HeapHandle: return access(thread, step);
    case Op::Load: return load(thread, step);
    case Op::Store: return store(thread, step);
    case Op::IncrementCounter:
    case Op::DecrementCounter: return count(thread, step);
    case Op::EvaluateCentroid:
    case Op::EvaluateSample:
    case Op::EvaluateSnapped:
    case Op::AttributeAtVertex: thread[result] = read_input(thread, step, thread.place(operands[0])); return;
    case Op::Discard: thread.is_helper |= thread[operands[0]] != 0; return;
    case Op::IsHelperLane: thread[result] = thread.is_helper ? 1 : 0; return;
    case Op::WaveLaneIndex:
      thread[result] = static_cast<uint64_t>(&thread - threads_.data()) % launch_->wave_size;
      return;
    case Op::WaveLaneCount: thread[result] = launch_->wave_size; return;
    default:
      if (ir::info(step.op).rule == ir::Rule::Atomic) return run_atomic(thread, step);
      if (!run_texture(thread, step)) run_query(thread, step);
  }
}

}  // namespace sheen::compare
