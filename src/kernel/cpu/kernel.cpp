#include "kernel/cpu/kernel.h"

#include "kernel/cpu/dispatch.h"

namespace sheen::kernel::cpu {
namespace {

class LoadedKernel final : public Kernel {
 public:
  LoadedKernel(ir::Module& module, const Options& options, Diagnostics& diagnostics)
      : tiers_(module, options, diagnostics) {}

  std::span<const Binding> bindings() const override { return tiers_.program().bindings; }
  uint32_t wave_size() const override { return tiers_.program().wave_size; }
  bool is_compiled() const override { return tiers_.native_code() != nullptr; }
  DispatchResult dispatch(const Dispatch& dispatch) const override { return run_groups(tiers_, watchdog_, dispatch); }

 private:
  mutable Tiers tiers_;
  mutable Watchdog watchdog_;
};

}  // namespace

std::unique_ptr<Kernel> Kernel::compile(ir::Module& module, const Options& options, Diagnostics& diagnostics) {
  try {
    if (module.profile.stage == ir::Stage::Library)
      diagnostics.fatal({}, "a library's exports are linked, not dispatched");
    return std::make_unique<LoadedKernel>(module, options, diagnostics);
  } catch (const CompileAborted&) {
    return nullptr;
  }
}

}  // namespace sheen::kernel::cpu
