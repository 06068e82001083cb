// An entry point is three loops round a packet's code: over groups, over rounds from one barrier to the next, and over
// the group's packets.
#include <algorithm>
#include <cstddef>

#include "kernel/cpu/emitter.h"
#include "kernel/cpu/launch.h"

namespace sheen::kernel::cpu {

using ir::Op;

LLVMTypeRef entry_type(const CodeWriter& code) {
  LLVMTypeRef parameters[] = {code.pointer_type(), code.pointer_type(), code.integer_type(64), code.integer_type(64)};
  return LLVMFunctionType(code.void_type(), parameters, std::size(parameters), 0);
}

LLVMTypeRef callee_type(const CodeWriter& code, uint32_t lanes) {
  SmallVector<LLVMTypeRef> parameters(Implicit::Group, code.pointer_type());
  parameters.push_back(code.integer_type(64));
  parameters.resize(Implicit::Count, code.integer_type(32));
  parameters.push_back(code.integer_type(lanes));
  return LLVMFunctionType(code.void_type(), parameters.data(), parameters.size(), 0);
}

Emitter::Emitter(Unit& unit, const ir::Code& source, Table<ValueId, Timing> timings)
    : unit_(unit),
      module_(unit.module),
      program_(unit.program),
      code_(unit.code),
      source_(source),
      timings_(std::move(timings)),
      values_(source.size()),
      exit_(code_.new_block()) {}

void Emitter::load_launch() {
  stop_ = launch_field(offsetof(Launch, stop), code_.pointer_type());
  discard_ = code_.variable(code_.integer_type(64));
}

// So that no result depends on which groups a core has run before.
void Emitter::clear(Value memory, uint32_t size) {
  if (size == 0) return;
  LLVMBuildMemSet(code_, memory, LLVMConstNull(code_.integer_type(8)), code_.u64(size), kMemoryAlignment);
}

void Emitter::emit_callee(Value function) {
  code_.begin_function(function);
  for (uint32_t i = 0; i < Implicit::Count; ++i) implicit_[i] = LLVMGetParam(function, i);
  mask_ =
      code_.cast(LLVMBitCast, LLVMGetParam(function, Implicit::Count), code_.type(ir::Scalar::Bool, program_.lanes));
  load_launch();
  done_ = exit_;
  emit_body();
  code_.begin(exit_);
  LLVMBuildRetVoid(code_);
}

void Emitter::emit_entry(Value function) {
  code_.begin_function(function);
  implicit_[Implicit::Launch] = LLVMGetParam(function, 0);
  implicit_[Implicit::Scratch] = LLVMGetParam(function, 1);
  load_launch();
  LLVMTypeRef word = code_.integer_type(32);
  Value group = code_.variable(code_.integer_type(64));
  Value rest = LLVMGetParam(function, 2);
  code_.store(group, rest);
  std::array<Value, 3> counts{};
  std::array<Value, 3> ids{};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    counts[axis] = launch_field(offsetof(Launch, grid) + axis * sizeof(uint32_t), word);
    ids[axis] = code_.variable(word);
    Value count = code_.resize(counts[axis], LLVMTypeOf(rest));
    code_.store(ids[axis], code_.resize(code_.binary(LLVMURem, rest, count), word));
    rest = code_.binary(LLVMUDiv, rest, count);
  }

  early_ = {code_.current_block(), code_.new_block()};
  code_.begin(early_[1]);
  implicit_[Implicit::Group] = code_.read(group);
  for (uint32_t axis = 0; axis < 3; ++axis) implicit_[Implicit::GroupX + axis] = code_.read(ids[axis]);
  Block packets = code_.new_block();
  code_.begin(packets);
  clear(implicit_[Implicit::Scratch], program_.shared_size);
  emit_packets();

  Value carry = code_.u32(1);
  for (uint32_t axis = 0; axis < 3; ++axis) {
    Value next = code_.binary(LLVMAdd, implicit_[Implicit::GroupX + axis], carry);
    Value wraps = code_.compare(LLVMIntEQ, next, counts[axis]);
    code_.store(ids[axis], code_.select(wraps, code_.u32(0), next));
    carry = code_.resize(wraps, word);
  }
  Value next = code_.with(LLVMAdd, implicit_[Implicit::Group], 1);
  code_.store(group, next);
  Value has_more = code_.compare(LLVMIntNE, next, LLVMGetParam(function, 3));
  code_.branch(code_.binary(LLVMAnd, has_more, may_go_on()), early_[1], exit_);
  code_.begin(exit_);
  LLVMBuildRetVoid(code_);

  code_.resume(early_[0]);
  code_.jump(early_[1]);
  code_.resume(early_[1]);
  code_.jump(packets);
}

void Emitter::emit_packets() {
  LLVMTypeRef word = code_.integer_type(32);
  const uint32_t count = program_.packet_count();
  const bool has_phases = unit_.has_phases;
  Value packet = code_.variable(word);
  Block round = code_.new_block();
  Block turn = code_.new_block();
  done_ = code_.new_block();
  yield_ = code_.new_block();
  rounds_.has_waiting = code_.variable(code_.integer_type(1));
  if (has_phases) {
    rounds_.resume_points = code_.variable(LLVMVectorType(word, count));
    code_.store(rounds_.resume_points, LLVMConstNull(LLVMVectorType(word, count)));
  }
  code_.jump(round);

  code_.begin(round);
  code_.store(rounds_.has_waiting, LLVMConstNull(code_.integer_type(1)));
  code_.store(packet, code_.u32(0));
  code_.jump(turn);

  code_.begin(turn);
  Value index = code_.read(packet);
  implicit_[Implicit::FirstSlot] = code_.with(LLVMMul, index, program_.lanes);
  Value frames = code_.offset(implicit_[Implicit::Scratch], code_.u32(first_frame(program_)));
  implicit_[Implicit::Frame] = code_.offset(frames, code_.with(LLVMMul, index, has_phases ? unit_.frame_size : 0));
  if (has_phases) {
    rounds_.resume_point = code_.offset(rounds_.resume_points, code_.with(LLVMMul, index, sizeof(uint32_t)));
    rounds_.resume = LLVMBuildSwitch(code_, code_.load(word, rounds_.resume_point), yield_, 4);
    code_.begin(code_.new_block());
    LLVMAddCase(rounds_.resume, code_.u32(0), code_.current_block());
  }
  clear(implicit_[Implicit::Frame], unit_.arrays_size);
  emit_body();

  code_.begin(done_);
  if (has_phases) code_.store(rounds_.resume_point, LLVMConstAllOnes(word));
  code_.jump(yield_);

  code_.begin(yield_);
  Value next = code_.with(LLVMAdd, index, 1);
  code_.store(packet, next);
  Block round_end = code_.new_block();
  Value is_last =
      count == 1 ? LLVMConstAllOnes(code_.integer_type(1)) : code_.compare(LLVMIntEQ, next, code_.u32(count));
  code_.branch(is_last, round_end, turn);

  code_.begin(round_end);
  Block group_end = code_.new_block();
  code_.branch(code_.read(rounds_.has_waiting), round, group_end);
  code_.begin(group_end);
}

void Emitter::end_phase() {
  Value point = code_.u32(++rounds_.barriers);
  code_.store(rounds_.resume_point, point);
  code_.store(rounds_.has_waiting, LLVMConstAllOnes(code_.integer_type(1)));
  code_.jump(yield_);
  code_.begin(code_.new_block());
  LLVMAddCase(rounds_.resume, point, code_.current_block());
}

Value Emitter::may_go_on() {
  Value flag = code_.load(code_.integer_type(32), stop_);
  LLVMSetOrdering(flag, LLVMAtomicOrderingMonotonic);
  return code_.is_zero(flag);
}

void Emitter::emit_body() {
  for (const ValueId id : source_.ids()) {
    const Instruction& it = source_[id];
    const Timing& timing = timings_[id];
    phase_ = timing.phase;
    if (ir::info(it.op).effect == ir::Effect::Control) {
      emit_control(id, it);
      continue;
    }
    Block here = code_.current_block();
    Block early = timing.rate == Rate::Packet ? nullptr : early_[static_cast<size_t>(timing.rate)];
    if (early != nullptr) code_.resume(early);
    define(id, emit_operation(id, it));
    if (early != nullptr) code_.resume(here);
    if (ends_phase(module_, program_, it)) end_phase();
  }
}

void Emitter::emit_control(ValueId id, const Instruction& it) {
  if (has_trait(it.op, ir::Trait::Opens)) return open_region(id, it);
  const auto target = [&]() -> Region& {
    return *std::ranges::find(regions_.rbegin(), regions_.rend(), it[0], &Region::label);
  };
  switch (it.op) {
    case Op::Else:
    case Op::Case:
      code_.begin(it.count == 0 ? regions_.back().last_arm : code_.new_block());
      for (const ValueId choice : it.operands())
        LLVMAddCase(regions_.back().choice, constant(choice), code_.current_block());
      return;
    case Op::End:
      code_.begin(regions_.back().end.block);
      arrive(regions_.back().end, ValueId{id.index + 1});
      return regions_.pop_back();
    case Op::Break: return go_to(target().end, it.operands().subspan(1), false);
    case Op::Continue: return go_to(target().start, it.operands().subspan(1), true);
    case Op::Return: return code_.jump(done_);
    case Op::Unreachable: LLVMBuildUnreachable(code_); return;
    case Op::Parameter:
      if (regions_.empty()) define(id, mask_);
      return;
    default: return;
  }
}

void Emitter::open_region(ValueId id, const Instruction& it) {
  Region& region = regions_.emplace_back(Region{.label = id, .end = {code_.new_block()}});
  if (it.op == Op::Loop) {
    region.start.block = code_.new_block();
    go_to(region.start, it.operands().subspan(1), false);
    code_.begin(region.start.block);
    arrive(region.start, ValueId{id.index + 1});
  } else if (it.op == Op::If) {
    Block then = code_.new_block();
    region.last_arm = code_.new_block();
    Value condition = (*this)[it[0]];
    it.flags.has(kMostlyTrue) ? code_.branch_mostly(condition, then, region.last_arm)
                              : code_.branch(condition, then, region.last_arm);
    code_.begin(then);
  } else if (it.op == Op::Switch) {
    region.last_arm = code_.new_block();
    region.choice = LLVMBuildSwitch(code_, (*this)[it[0]], region.last_arm, 4);
  }
}

void Emitter::go_to(Target& target, ir::Values values, bool polls) {
  Block from = code_.current_block();
  for (size_t i = 0; i < values.size(); ++i) {
    Value value = (*this)[values[i]];
    if (i == target.phis.size()) {
      code_.resume(target.block);
      target.phis.push_back(LLVMBuildPhi(code_, LLVMTypeOf(value), ""));
      code_.resume(from);
    }
    LLVMAddIncoming(target.phis[i], &value, &from, 1);
  }
  polls ? code_.branch_mostly(may_go_on(), target.block, exit_) : code_.jump(target.block);
}

void Emitter::arrive(const Target& target, ValueId first) {
  for (Value phi : target.phis) define(ValueId{first.index++}, phi);
}

}  // namespace sheen::kernel::cpu
