#include "kernel/packet/schedule.h"

#include <algorithm>

#include "base/numbers.h"
#include "dxil/layout.h"
#include "kernel/ops.h"

namespace sheen::kernel {
namespace {

using namespace ir;

using Timings = Table<ValueId, Timing>;

// Nothing traps, so a pure scalar is computed as early as its operands allow, whatever branch it stands in.
Rate rate_of(const Module& module, const Program& program, const Timings& timings, const Instruction& it) {
  const std::optional<KernelOp> own = kernel_op(module, it);
  const bool can_move = info(it.op).effect == Effect::Pure && module.types[it.type].kind == TypeKind::Scalar;
  if (!can_move || own == KernelOp::FirstSlot || own == KernelOp::Frame) return Rate::Packet;
  Rate rate = own == KernelOp::GroupId ? Rate::Group : Rate::Dispatch;
  for (const ValueId operand : it.operands()) {
    if (is_local(operand)) rate = std::max(rate, timings[operand].rate);
  }
  return rate == Rate::Group && program.packet_count() == 1 ? Rate::Packet : rate;
}

// Indices and guards mostly follow from the packet's place in its group.
std::optional<uint8_t> repeat_cost(const Module& module, const Timings& timings, const Instruction& it) {
  constexpr uint32_t kMostRepeated = 12;
  const std::optional<KernelOp> own = kernel_op(module, it);
  if (own == KernelOp::FirstSlot || own == KernelOp::Frame || own == KernelOp::GroupId) return 0;
  const bool is_splat = it.op == Op::Construct && std::ranges::count(it.operands(), it[0]) == it.count;
  const bool is_cheap = it.op >= Op::Add && it.op <= Op::Select && (it.op < Op::SDiv || it.op > Op::URem);
  if (!is_splat && !is_cheap) return std::nullopt;
  uint32_t cost = 1;
  for (const ValueId operand : it.operands().first(is_splat ? 1 : it.count)) {
    if (is_local(operand) && timings[operand].rate == Rate::Packet)
      cost += timings[operand].repeat_cost.value_or(kMostRepeated);
  }
  return cost <= kMostRepeated ? std::optional<uint8_t>(cost) : std::nullopt;
}

// By label.
Table<ValueId, uint8_t> loops_with_barriers(const Module& module, const Program& program, const Code& code) {
  Table<ValueId, uint8_t> found(code.size());
  uint32_t last_barrier = 0;
  for (const ValueId id : code.ids()) {
    const Instruction& it = code[id];
    if (ends_phase(module, program, it)) last_barrier = id.index;
    if (it.op == Op::End && code[it[0]].op == Op::Loop && last_barrier > it[0].index) found[it[0]] = 1;
  }
  return found;
}

uint32_t reserve_slot(const Types& types, const Instruction& it, Program& program) {
  const Type type = types[it.op == Op::Variable ? types[it.type].element : it.type];
  const uint32_t size = type.count * dxil::bytes_of(type.scalar);
  const uint32_t slot = round_up(program.frame_size, std::min(size, kMemoryAlignment));
  program.frame_size = slot + size;
  return slot;
}

}  // namespace

bool ends_phase(const Module& module, const Program& program, const Instruction& instruction) {
  return instruction.op == Op::Barrier && program.packet_count() > 1 &&
         (immediate(module, instruction[0]) & BarrierFlags(BarrierFlag::SyncGroup).bits()) != 0;
}

Timings schedule(const Module& module, const Code& code, Program& program) {
  const Table<ValueId, uint8_t> repeats_barrier = loops_with_barriers(module, program, code);
  Timings timings(code.size());
  uint32_t phase = 0;
  for (const ValueId id : code.ids()) {
    const Instruction& it = code[id];
    timings[id] = {
        .rate = rate_of(module, program, timings, it), .repeat_cost = repeat_cost(module, timings, it), .phase = phase};
    for (const ValueId operand : it.operands()) {
      if (!is_local(operand) || code[operand].type == kVoid) continue;
      Timing& timing = timings[operand];
      timing.is_used = true;
      const bool is_lost = timing.rate == Rate::Packet && !timing.repeat_cost;
      if (is_lost && timing.phase != phase && !timing.slot)
        timing.slot = reserve_slot(module.types, code[operand], program);
    }
    if (repeats_barrier[id] != 0 || ends_phase(module, program, it)) ++phase;
  }
  return timings;
}

}  // namespace sheen::kernel
