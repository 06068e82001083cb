#include "kernel/cpu/native_code.h"

#include <llvm-c/Core.h>

namespace sheen::kernel::cpu {

NativeCode::NativeCode(const ir::Module& module, const Program& program, const Machine& machine, const Options& options,
                       Diagnostics& diagnostics) {
  constexpr const char* kPrefix = "jit";
  const Object object = make_object(module, program, machine, options, kPrefix, diagnostics);
  scratch_size = object.scratch_size;

  LLVMOrcLLJITRef jit = nullptr;
  check(LLVMOrcCreateLLJIT(&jit, nullptr), diagnostics);
  jit_.reset(jit);
  LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit);
  LLVMOrcDefinitionGeneratorRef sleef = nullptr;
  check(LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(&sleef, SHEEN_SLEEF_PATH, LLVMOrcLLJITGetGlobalPrefix(jit),
                                                          nullptr, nullptr),
        diagnostics);
  LLVMOrcJITDylibAddGenerator(library, sleef);

  LLVMMemoryBufferRef file =
      LLVMCreateMemoryBufferWithMemoryRangeCopy(object.bytes.data(), object.bytes.size(), kPrefix);
  check(LLVMOrcLLJITAddObjectFile(jit, library, file), diagnostics);
  LLVMOrcExecutorAddress address = 0;
  check(LLVMOrcLLJITLookup(jit, &address, symbol_of(kPrefix, module.entry_points[0]).c_str()), diagnostics);
  entry = reinterpret_cast<Entry*>(address);
}

}  // namespace sheen::kernel::cpu
