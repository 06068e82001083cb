#include "driver/compile.h"
#include "kernel/cpu/kernel.h"
#include "tests/generate/routes/executors.h"

namespace sheen::generate {
namespace {

class KernelRunner final : public driver::KernelBackEnd {
 public:
  KernelRunner(uint32_t wave_size, Buffers& buffers) : wave_size_(wave_size), buffers_(buffers) {}

  driver::KernelFiles finish(ir::Module& module, const driver::Options& options, Diagnostics& diagnostics) override {
    kernel::cpu::Options cpu = options.cpu;
    cpu.wave_size = wave_size_;
    const std::unique_ptr<kernel::cpu::Kernel> kernel = kernel::cpu::Kernel::compile(module, cpu, diagnostics);
    if (!kernel) return {};
    std::vector<kernel::Descriptor> arguments;
    for (const kernel::Binding& binding : kernel->bindings()) {
      std::vector<uint8_t>& bytes = buffers_.at(module.globals[binding.global].binding.register_index.value()).bytes;
      arguments.push_back({bytes.data(), static_cast<uint32_t>(bytes.size())});
    }
    const kernel::cpu::DispatchResult result = kernel->dispatch({.arguments = arguments, .thread_count = 1});
    if (result.status != kernel::cpu::DispatchResult::Status::Finished) diagnostics.error({}, "{}", result.error);
    return {};
  }

 private:
  uint32_t wave_size_;
  Buffers& buffers_;
};

}  // namespace

void run_kernel(std::string_view file, std::string_view source, std::vector<std::string_view> options,
                uint32_t wave_size, Buffers& buffers) {
  MemoryFiles files;
  files.add(file, std::string(source));
  options.insert(options.end(), {"--target", "cpu", file});
  KernelRunner runner(wave_size, buffers);
  const CompileResult result = driver::compile(options, files, runner);
  if (!result.succeeded) throw Fault(result.diagnostics);
}

}  // namespace sheen::generate
