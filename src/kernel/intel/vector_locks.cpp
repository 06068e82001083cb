// No message does a 64-bit atomic on shared memory, so the group's threads take turns under a lock. Waiting is safe:
// hardware threads advance independently, and a packet runs the lane that has won before the others try again.
#include <algorithm>

#include "ir/rewriter.h"
#include "kernel/intel/vectors.h"

namespace sheen::kernel::intel {
namespace {

using namespace ir;

// From Op::AtomicAdd on.
constexpr Op kUpdates[] = {Op::Add, Op::And, Op::Or, Op::Xor, Op::SMin, Op::SMax, Op::UMin, Op::UMax};

ValueId updated(Builder& builder, Op atomic, ValueId old, Values operands) {
  if (atomic == Op::AtomicExchange) return operands[1];
  if (atomic == Op::AtomicCompareExchange)
    return builder.select(builder.compare(Op::Eq, old, operands[1]), operands[2], old);
  return builder.binary(kUpdates[static_cast<size_t>(atomic) - static_cast<size_t>(Op::AtomicAdd)], old, operands[1]);
}

ValueId update_under(ValueId lock, Builder& builder, Op atomic, Values operands) {
  Module& module = builder.module();
  const auto exchange = [&](uint32_t state) {
    return builder.emit(Op::AtomicExchange, kU32, {lock, module.u32(state)});
  };
  const auto fence = [&] {
    builder.emit(Op::Barrier, kVoid, {module.u32(BarrierFlags(BarrierFlag::WorkgroupMemory).bits())});
  };
  const ValueId loop = builder.begin_loop();
  builder.begin_if(builder.compare(Op::Eq, exchange(1), module.u32(0)));
  fence();
  const ValueId old = builder.load(operands[0]);
  builder.store(operands[0], updated(builder, atomic, old, operands));
  fence();
  exchange(0);
  builder.break_to(loop, {&old, 1});
  builder.end();
  return builder.end()[0];
}

void lock_wide_atomics(Module& module) {
  ValueId lock;
  for (Function& function : module.functions) {
    const auto needs_lock = [&](const Instruction& it) {
      return info(it.op).rule == Rule::Atomic && module.types[it.type].scalar == Scalar::U64 &&
             module.types[module.definition(function.code, it[0]).type].space == Space::Workgroup;
    };
    if (std::ranges::none_of(function.code.instructions, needs_lock)) continue;
    if (!lock) lock = module.address(module.globals.add({.name = "lock", .space = Space::Workgroup, .type = kU32}));
    Builder builder(module, function.code.size());
    Rewriter copies(builder, function.code);
    copies.copy_all([&](ValueId id, const Instruction& it) {
      return needs_lock(it) ? update_under(lock, builder, it.op, copies.operands(it)) : copies.copy(id);
    });
    function.code = builder.finish(function.result);
  }
}

}  // namespace

Program prepare_vectors(Module& module, const kernel::Options& options, uint32_t lanes, Diagnostics& diagnostics) {
  lock_wide_atomics(module);
  return opencl::prepare(module, options, lanes, diagnostics);
}

}  // namespace sheen::kernel::intel
