// The CPU device, whose kernels work on the host's memory itself.
#include "kernel/cpu/kernel.h"
#include "run/kernel_job.h"

namespace sheen::run {
namespace {

class CpuJob final : public KernelJob {
 public:
  using KernelJob::KernelJob;

  void execute() override {
    using Status = kernel::cpu::DispatchResult::Status;
    const kernel::cpu::DispatchResult result =
        kernel_->dispatch({{pipeline_.groups}, arguments(), options_.thread_count, options_.timeout});
    for (const std::string& text : result.printed)
      session_.output.append(text).append(text.ends_with('\n') ? "" : "\n");
    if (result.is_print_truncated) {
      session_.diagnostics.warning(Warning::Unnamed, {}, "the shader printed too much, and the rest was dropped");
    }
    if (result.status == Status::TimedOut) report_timeout(options_, session_.diagnostics);
    if (result.status == Status::Refused) session_.diagnostics.fatal({}, "{}", result.error);
  }

 private:
  std::span<const kernel::Binding> load(ir::Module& module, const driver::Options& options,
                                        Diagnostics& diagnostics) override {
    kernel::cpu::Options kernel_options = options.cpu;
    if (options_.wave_size != 0) kernel_options.wave_size = options_.wave_size;
    kernel_ = kernel::cpu::Kernel::compile(module, kernel_options, diagnostics);
    return kernel_ ? kernel_->bindings() : std::span<const kernel::Binding>{};
  }

  std::unique_ptr<kernel::cpu::Kernel> kernel_;
};

}  // namespace

std::unique_ptr<Job> prepare_on_cpu(Pipeline& pipeline, std::span<const Shader> shaders, const DeviceOptions& options,
                                    Session& session) {
  auto job = std::make_unique<CpuJob>(pipeline, options, session);
  job->compile(shaders[0]);
  return job;
}

}  // namespace sheen::run
