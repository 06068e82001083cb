#include "kernel/cpu/kernel.h"

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>

#include "kernel/cpu/dispatch.h"
#include "kernel/cpu/machine.h"

namespace sheen::kernel::cpu {
namespace {

constexpr const char* kJitPrefix = "jit";

void dispose_jit(LLVMOrcLLJITRef jit) { LLVMConsumeError(LLVMOrcDisposeLLJIT(jit)); }

class LoadedKernel final : public Kernel {
 public:
  LoadedKernel(Object object, const std::string& symbol, Diagnostics& diagnostics) : object_(std::move(object)) {
    LLVMOrcLLJITRef jit = nullptr;
    check(LLVMOrcCreateLLJIT(&jit, nullptr), diagnostics);
    jit_.reset(jit);
    LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit);
    LLVMOrcDefinitionGeneratorRef sleef = nullptr;
    check(LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(&sleef, SHEEN_SLEEF_PATH, LLVMOrcLLJITGetGlobalPrefix(jit),
                                                            nullptr, nullptr),
          diagnostics);
    LLVMOrcJITDylibAddGenerator(library, sleef);

    const std::string bytes = std::exchange(object_.bytes, {});
    LLVMMemoryBufferRef file = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.data(), bytes.size(), kJitPrefix);
    check(LLVMOrcLLJITAddObjectFile(jit, library, file), diagnostics);
    LLVMOrcExecutorAddress address = 0;
    check(LLVMOrcLLJITLookup(jit, &address, symbol.c_str()), diagnostics);
    entry_ = reinterpret_cast<Entry*>(address);
  }

  std::span<const Binding> bindings() const override { return object_.program.bindings; }
  uint32_t wave_size() const override { return object_.program.wave_size; }
  DispatchResult dispatch(const Dispatch& dispatch) const override {
    return run_groups(object_, entry_, watchdog_, dispatch);
  }

 private:
  Object object_;
  Owned<LLVMOrcLLJITRef, dispose_jit> jit_;
  Entry* entry_ = nullptr;
  mutable Watchdog watchdog_;
};

}  // namespace

std::unique_ptr<Kernel> Kernel::compile(ir::Module& module, const Options& options, Diagnostics& diagnostics) {
  try {
    if (module.profile.stage == ir::Stage::Library)
      diagnostics.fatal({}, "a library's exports are linked, not dispatched");
    Object object = make_object(module, options, kJitPrefix, true, diagnostics);
    return std::make_unique<LoadedKernel>(std::move(object), symbol_of(kJitPrefix, module.entry_points[0]),
                                          diagnostics);
  } catch (const CompileAborted&) {
    return nullptr;
  }
}

}  // namespace sheen::kernel::cpu
