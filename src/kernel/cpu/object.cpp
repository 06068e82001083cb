#include "kernel/cpu/object.h"

#include <algorithm>

#include "dxil/layout.h"
#include "kernel/cpu/emitter.h"

namespace sheen::kernel::cpu {
namespace {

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

// Gives the size of the scratch memory.
uint64_t emit_module(const ir::Module& module, Program& program, CodeWriter& code, const MathsOptions& maths,
                     const std::string& symbol) {
  const ir::FunctionId entry = module.entry_points[0].function;
  Table<ir::FunctionId, Table<ir::ValueId, Timing>> timings;
  for (const ir::Function& function : module.functions) timings.add(schedule(module, function.code, program));
  const uint32_t frame_size = dxil::round_up(program.frame_size, kMemoryAlignment);
  const bool has_phases =
      std::ranges::any_of(module.functions[entry].code.instructions,
                          [&](const ir::Instruction& it) { return ends_phase(module, program, it); });

  Unit unit{module, program, code, maths, add_tables(code, program), frame_size, has_phases};
  unit.constants.resize(module.constant_count());
  unit.functions.resize(module.functions.size());
  for (const ir::FunctionId id : module.functions.ids()) {
    if (id == entry) {
      unit.functions[id] = add_function(code, symbol, entry_type(code));
    } else if (module.functions[id].code.size() != 0) {
      unit.functions[id] = add_function(code, "", callee_type(code, program.lanes));
      LLVMSetLinkage(unit.functions[id], LLVMInternalLinkage);
    }
  }
  for (const ir::FunctionId id : module.functions.ids()) {
    if (unit.functions[id] == nullptr) continue;
    Emitter emitter(unit, module.functions[id].code, std::move(timings[id]));
    id == entry ? emitter.emit_entry(unit.functions[id]) : emitter.emit_callee(unit.functions[id]);
  }
  return first_frame(program) + uint64_t{frame_size} * (has_phases ? program.packet_count() : 1);
}

}  // namespace

Object make_object(ir::Module& module, const Options& options, const std::string& symbol, bool runs_here,
                   Diagnostics& diagnostics) {
  const Machine machine(options.isa, runs_here, diagnostics);
  Object object{lower(module, options, diagnostics)};
  packetize(module, object.program, machine.isa().lanes, diagnostics);
  if (const std::string fault = verify_packets(module, object.program); !fault.empty()) {
    diagnostics.fatal({}, "the packetized code is invalid: {}", fault);
  }

  const Owned<LLVMContextRef, LLVMContextDispose> context(LLVMContextCreate());
  LLVMContextSetDiscardValueNames(context.get(), 1);
  const Owned<LLVMModuleRef, LLVMDisposeModule> unit(LLVMModuleCreateWithNameInContext("kernel", context.get()));
  CodeWriter code(unit.get());
  object.scratch_size = emit_module(module, object.program, code, {machine.isa(), options.is_ieee_strict}, symbol);
  object.bytes = machine.compile(unit.get(), diagnostics);
  return object;
}

}  // namespace sheen::kernel::cpu
