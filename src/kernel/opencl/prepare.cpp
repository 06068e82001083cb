#include "base/numbers.h"
#include "ir/rewriter.h"
#include "kernel/opencl/write.h"
#include "kernel/ops.h"

namespace sheen::kernel::opencl {
namespace {

using namespace ir;

// The group's threads take its words in turn. OpenCL leaves there what the last group did.
void clear_shared_memory(Module& module, const Program& program, Function& function) {
  constexpr uint32_t kWord = sizeof(uint32_t);
  Builder builder(module, function.code.size());
  const ValueId size = module.u32(round_up(program.shared_size, kWord));
  ValueId offset = builder.binary(Op::Mul, emit(builder, KernelOp::Slot, kU32), module.u32(kWord));
  const ValueId loop = builder.begin_loop({&offset, 1});
  builder.begin_if(builder.compare(Op::ULe, size, offset));
  builder.break_to(loop);
  builder.end();
  emit(builder, KernelOp::Write, kVoid,
       {emit(builder, KernelOp::Shared, kAddress), offset, module.boolean(true), {}, size, module.u32(0)});
  builder.continue_to(loop, ValueList{builder.binary(Op::Add, offset, module.u32(kWord * program.thread_count()))});
  builder.end();
  const BarrierFlags flags{BarrierFlag::SyncGroup, BarrierFlag::WorkgroupMemory};
  builder.emit(Op::Barrier, kVoid, {module.u32(flags.bits())});

  Rewriter rewriter(builder, function.code);
  rewriter.copy_all([&](ValueId id, const Instruction& /*it*/) { return rewriter.copy(id); });
  function.code = builder.finish(kVoid);
}

}  // namespace

Program prepare(Module& module, const kernel::Options& options, uint32_t simd, Diagnostics& diagnostics) {
  const bool is_library = module.profile.stage == Stage::Library;
  if (is_library && simd != 0) diagnostics.fatal({}, "--simd needs a compute shader, since an export is one thread");
  if (simd != 0 && options.wave_size != 0 && options.wave_size != simd) {
    diagnostics.fatal({}, "--simd {} makes waves of {} lanes, but --wave-size asks for {}", simd, simd,
                      options.wave_size);
  }
  kernel::Options chosen = options;
  if (simd != 0) chosen.wave_size = simd;
  Program program = lower(module, chosen, diagnostics, Platform::OpenCl);
  if (program.shared_size != 0) clear_shared_memory(module, program, module.functions[module.entry_points[0].function]);
  if (simd == 0) return program;
  packetize_as(module, program, simd, diagnostics);
  if (const std::string fault = verify_packets(module, program); !fault.empty()) {
    diagnostics.fatal({}, "the packetized code is invalid: {}", fault);
  }
  return program;
}

}  // namespace sheen::kernel::opencl
