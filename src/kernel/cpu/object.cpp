#include "kernel/cpu/object.h"

#include <algorithm>

#include "base/numbers.h"
#include "kernel/cpu/c_types.h"
#include "kernel/cpu/emitter.h"
#include "kernel/cpu/launch.h"

namespace sheen::kernel::cpu {
namespace {

constexpr std::chrono::microseconds kTimePerWeight{40};
constexpr std::chrono::microseconds kHurriedTimePerWeight{20};
// LLVM's better register allocator takes time with the square of a function's size.
constexpr uint32_t kHeaviestOptimised = 16'000;

// About how many instructions a function has, once its vectors are split into registers.
uint32_t weigh(const ir::Module& module, const ir::Function& function, const IsaInfo& isa) {
  uint32_t weight = 0;
  for (const ir::Instruction& it : function.code.instructions) {
    const uint32_t count = module.types[it.type].count;
    const std::optional<KernelOp> own = kernel_op(module, it);
    weight += own == KernelOp::Atomic || own == KernelOp::Permute ? count : std::max(count / isa.lanes, 1U);
  }
  return weight;
}

bool must_hurry(const ir::Module& module, const IsaInfo& isa) {
  return std::ranges::any_of(module.functions, [&](const ir::Function& function) {
    return weigh(module, function, isa) > kHeaviestOptimised;
  });
}

Value add_tables(const CodeWriter& code, const Program& program) {
  const auto* bytes = reinterpret_cast<const char*>(program.tables.data());
  Value initializer = LLVMConstStringInContext2(code.context(), bytes, program.tables.size(), 1);
  Value tables = LLVMAddGlobal(code.module(), LLVMTypeOf(initializer), "tables");
  LLVMSetInitializer(tables, initializer);
  LLVMSetGlobalConstant(tables, 1);
  LLVMSetLinkage(tables, LLVMPrivateLinkage);
  LLVMSetAlignment(tables, kMemoryAlignment);
  return tables;
}

Value add_function(const CodeWriter& code, const std::string& name, LLVMTypeRef type) {
  Value function = LLVMAddFunction(code.module(), name.c_str(), type);
  code.add_attribute(function, "nounwind");
  LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
  LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
  // Without it, vectors are spilled to slots that straddle cache lines.
  LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "all");
  return function;
}

// Gives the function that the entry point's code belongs in. It is a second one, since LLVM may move arithmetic past a
// change of mode but not out of a call.
Value set_float_mode(CodeWriter& code, const Program& program, const IsaInfo& isa, Value entry) {
  const bool is_arm = isa.isa == Isa::Neon;
  Value inner = add_function(code, "groups", entry_type(code));
  LLVMSetLinkage(inner, LLVMInternalLinkage);
  code.begin_function(entry);
  Value word = code.variable(code.integer_type(32));
  const auto set = [&](Value mode) {
    if (!is_arm) code.store(word, mode);
    code.intrinsic(is_arm ? "llvm.aarch64.set.fpcr" : "llvm.x86.sse.ldmxcsr", {}, {is_arm ? mode : word});
  };
  if (!is_arm) code.intrinsic("llvm.x86.sse.stmxcsr", {}, {word});
  Value old = is_arm ? code.intrinsic("llvm.aarch64.get.fpcr", {}, {}) : code.read(word);
  const uint64_t flush = is_arm ? kFlushOnArm : kFlushOnX86;
  set(program.flushes_denormals ? code.with(LLVMOr, old, flush) : code.with(LLVMAnd, old, ~flush));
  code.call(inner, {LLVMGetParam(entry, 0), LLVMGetParam(entry, 1), LLVMGetParam(entry, 2), LLVMGetParam(entry, 3)});
  set(old);
  LLVMBuildRetVoid(code);
  return inner;
}

// Gives the size of the scratch memory.
uint64_t emit_module(const ir::Module& module, Program& program, CodeWriter& code, const MathsOptions& maths,
                     const std::string& prefix) {
  Table<ir::FunctionId, Table<ir::ValueId, Timing>> timings;
  const uint32_t arrays_size = program.frame_size;
  bool has_phases = false;
  for (const ir::Function& function : module.functions) {
    timings.add(schedule(module, function.code, program));
    has_phases |= std::ranges::any_of(function.code.instructions,
                                      [&](const ir::Instruction& it) { return ends_phase(module, program, it); });
  }
  const uint32_t frame_size = round_up(program.frame_size, kMemoryAlignment);
  Unit unit{module, program, code, maths, add_tables(code, program), frame_size, arrays_size, has_phases};
  unit.constants.resize(module.constant_count());
  unit.functions.resize(module.functions.size());
  for (const ir::EntryPoint& entry : module.entry_points) {
    Value exported = add_function(code, symbol_of(prefix, entry), entry_type(code));
    unit.functions[entry.function] = set_float_mode(code, program, maths.isa, exported);
  }
  std::vector<ir::FunctionId> routines;
  for (const ir::FunctionId id : module.functions.ids()) {
    if (unit.functions[id] != nullptr || module.functions[id].code.size() == 0) continue;
    unit.functions[id] =
        add_function(code, c_name(module.functions[id].name) + ".routine", callee_type(code, program.lanes));
    LLVMSetLinkage(unit.functions[id], LLVMInternalLinkage);
    routines.push_back(id);
  }
  const auto emitter = [&](ir::FunctionId id) {
    return Emitter(unit, module.functions[id].code, std::move(timings[id]));
  };
  for (const ir::FunctionId id : routines) emitter(id).emit_callee(unit.functions[id]);
  for (const ir::EntryPoint& entry : module.entry_points)
    emitter(entry.function).emit_entry(unit.functions[entry.function]);
  return first_frame(program) + uint64_t{frame_size} * (has_phases ? program.packet_count() : 1);
}

}  // namespace

std::string symbol_of(const std::string& prefix, const ir::EntryPoint& entry) {
  return format("sheen_{}_{}", prefix, c_name(entry.name));
}

Program make_packets(ir::Module& module, const Options& options, const Machine& machine, Diagnostics& diagnostics) {
  Program program = lower(module, options, diagnostics);
  packetize(module, program, machine.isa().lanes, diagnostics);
  if (const std::string fault = verify_packets(module, program); !fault.empty()) {
    diagnostics.fatal({}, "the packetized code is invalid: {}", fault);
  }
  return program;
}

std::chrono::microseconds guess_compile_time(const ir::Module& module, const IsaInfo& isa) {
  std::chrono::microseconds time{};
  const std::chrono::microseconds rate = must_hurry(module, isa) ? kHurriedTimePerWeight : kTimePerWeight;
  for (const ir::Function& function : module.functions) time += rate * weigh(module, function, isa);
  return time;
}

Object make_object(const ir::Module& module, Program program, const Machine& machine, const Options& options,
                   const std::string& prefix, Diagnostics& diagnostics) {
  Object object;
  const Owned<LLVMContextRef, LLVMContextDispose> context(LLVMContextCreate());
  LLVMContextSetDiscardValueNames(context.get(), 1);
  const Owned<LLVMModuleRef, LLVMDisposeModule> unit(LLVMModuleCreateWithNameInContext("kernel", context.get()));
  CodeWriter code(unit.get());
  object.scratch_size = emit_module(module, program, code, {machine.isa(), options.is_ieee_strict}, prefix);
  object.bytes = machine.compile(unit.get(), must_hurry(module, machine.isa()), diagnostics);
  return object;
}

}  // namespace sheen::kernel::cpu
