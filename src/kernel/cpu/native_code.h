// A kernel's machine code, loaded into this process by LLVM's ORC JIT.
#pragma once

#include <llvm-c/LLJIT.h>

#include "kernel/cpu/launch.h"
#include "kernel/cpu/object.h"

namespace sheen::kernel::cpu {

class NativeCode {
 public:
  // Takes packetized code. Errors are fatal.
  NativeCode(const ir::Module& module, const Program& program, const Machine& machine, const Options& options,
             Diagnostics& diagnostics);

  Entry* entry = nullptr;
  uint64_t scratch_size = 0;

 private:
  static void dispose(LLVMOrcLLJITRef jit) { LLVMConsumeError(LLVMOrcDisposeLLJIT(jit)); }

  Owned<LLVMOrcLLJITRef, dispose> jit_;
};

}  // namespace sheen::kernel::cpu
