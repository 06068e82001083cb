#include "kernel/cpu/machine.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <algorithm>

namespace sheen::kernel::cpu {
namespace {

// The best first.
constexpr IsaInfo kIsas[] = {
    {Isa::Avx512, "AVX-512", "x86_64", "+avx512vl", "x86-64-v4", 16, true, {"avx2128", "avx2", "avx512f"}},
    {Isa::Avx2, "AVX2", "x86_64", "+avx2", "x86-64-v3", 8, true, {"avx2128", "avx2"}},
    {Isa::Sse4, "SSE4", "x86_64", "+sse4.2", "x86-64-v2", 4, false, {"sse4"}},
    {Isa::Neon, "NEON", "aarch64", "", "generic", 4, true, {"advsimd"}},
};

// Our own passes have done the rest, and LLVM's middle end would take most of a kernel's time to start.
constexpr const char* kPasses = "function(mem2reg,early-cse,simplifycfg)";

std::string take_message(char* message) {
  const Owned<char*, LLVMDisposeMessage> owned(message);
  return message == nullptr ? "" : message;
}

void initialize_llvm() {
  [[maybe_unused]] static const bool is_done = [] {
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    return true;
  }();
}

}  // namespace

void check(LLVMErrorRef error, Diagnostics& diagnostics) {
  if (error == nullptr) return;
  const Owned<char*, LLVMDisposeErrorMessage> message(LLVMGetErrorMessage(error));
  diagnostics.fatal({}, "LLVM failed: {}", std::string_view(message.get()));
}

Machine::Machine(Isa isa, bool runs_here, Diagnostics& diagnostics) {
  const std::string host = take_message(LLVMGetDefaultTargetTriple());
  const std::string features = take_message(LLVMGetHostCPUFeatures());
  const auto is_here = [&](const IsaInfo& row) {
    return host.starts_with(row.architecture) && features.find(row.feature) != std::string::npos;
  };
  isa_ = isa == Isa::Host ? std::ranges::find_if(kIsas, is_here) : std::ranges::find(kIsas, isa, &IsaInfo::isa);
  if (isa_ == std::end(kIsas)) diagnostics.fatal({}, "kernels need a processor with SSE4 or NEON");
  if (runs_here && !is_here(*isa_)) diagnostics.fatal({}, "this processor has no {}", isa_->name);

  triple_ = std::string(isa_->architecture) + host.substr(host.find('-'));
  if (isa == Isa::Host) features_ = features;
}

std::string Machine::compile(LLVMModuleRef module, bool is_hurried, Diagnostics& diagnostics) const {
  initialize_llvm();
  LLVMTargetRef target = nullptr;
  char* fault = nullptr;
  if (LLVMGetTargetFromTriple(triple_.c_str(), &target, &fault) != 0) {
    diagnostics.fatal({}, "LLVM failed: {}", take_message(fault));
  }
  const Owned<LLVMTargetMachineRef, LLVMDisposeTargetMachine> machine(LLVMCreateTargetMachine(
      target, triple_.c_str(), isa_->processor, features_.c_str(),
      is_hurried ? LLVMCodeGenLevelNone : LLVMCodeGenLevelLess, LLVMRelocPIC, LLVMCodeModelSmall));
  LLVMSetTarget(module, triple_.c_str());
  const Owned<LLVMTargetDataRef, LLVMDisposeTargetData> layout(LLVMCreateTargetDataLayout(machine.get()));
  LLVMSetModuleDataLayout(module, layout.get());
#ifndef NDEBUG
  const bool is_broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &fault) != 0;
  if (const std::string message = take_message(fault); is_broken) diagnostics.fatal({}, "invalid LLVM IR: {}", message);
#endif
  const Owned<LLVMPassBuilderOptionsRef, LLVMDisposePassBuilderOptions> options(LLVMCreatePassBuilderOptions());
  check(LLVMRunPasses(module, kPasses, machine.get(), options.get()), diagnostics);

  LLVMMemoryBufferRef buffer = nullptr;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine.get(), module, LLVMObjectFile, &fault, &buffer) != 0) {
    diagnostics.fatal({}, "LLVM failed: {}", take_message(fault));
  }
  const Owned<LLVMMemoryBufferRef, LLVMDisposeMemoryBuffer> object(buffer);
  return {LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
}

}  // namespace sheen::kernel::cpu
