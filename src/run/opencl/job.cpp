// The OpenCL device. It works on copies of the memory that the CPU device would be given.
#include <map>

#include "kernel/opencl/write.h"
#include "run/kernel_job.h"
#include "run/opencl/runtime.h"

namespace sheen::run {
namespace opencl {
namespace {

constexpr uint32_t kWidestPacket = 16;

class OpenClJob final : public KernelJob {
 public:
  OpenClJob(Pipeline& pipeline, const DeviceOptions& options, Session& session)
      : KernelJob(pipeline, options, session), runtime_(session.diagnostics) {}

  driver::Target target() const override { return driver::Target::OpenCl; }

  void execute() override {
    if (!words_.empty()) {
      runtime_.build(std::exchange(words_, {}), name_, program_.flushes_denormals ? "-cl-denorms-are-zero" : "");
      block_ = upload_arguments();
    }
    const std::array<uint32_t, 3>& groups = pipeline_.groups;
    if (!runtime_.launch(block_, {groups[0], groups[1], groups[2]}, kernel::opencl::work_items(program_),
                         options_.timeout)) {
      report_timeout(options_, session_.diagnostics);
    }
  }

  void read_back() override {
    for (const auto& [host, copy] : copies_) runtime_.copy(host, copy.data, copy.size);
    KernelJob::read_back();
  }

 private:
  std::span<const kernel::Binding> load(ir::Module& module, const driver::Options& options,
                                        Diagnostics& diagnostics) override {
    kernel::Options kernel_options = options.cpu;
    if (options_.wave_size != 0) kernel_options.wave_size = options_.wave_size;
    const uint32_t simd = options.gpu.simd != 0 ? options.gpu.simd : choose_waves(module, kernel_options, diagnostics);
    program_ = kernel::opencl::prepare(module, kernel_options, simd, diagnostics);
    const ir::EntryPoint& entry = module.entry_points[0];
    if (kernel::opencl::work_items(program_) > runtime_.most_work_items()) {
      diagnostics.fatal(entry.loc, "'{}' runs at most {} threads in a group", runtime_.name(),
                        runtime_.most_work_items());
    }
    if (program_.shared_size > runtime_.most_local_bytes()) {
      diagnostics.fatal(entry.loc, "'{}' has only {} bytes of groupshared memory", runtime_.name(),
                        runtime_.most_local_bytes());
    }
    kernel::opencl::Dialect plain;
    words_ = kernel::opencl::write(module, program_, plain, diagnostics);
    name_ = entry.name;
    return program_.bindings;
  }

  // Sub-groups serve if the device has them in a size that the shader allows, and they are right under divergence.
  // Otherwise each wave is one work-item's packet, whose lanes this gives.
  uint32_t choose_waves(const ir::Module& module, kernel::Options& options, Diagnostics& diagnostics) const {
    if (!kernel::has_cooperating_threads(module)) return 0;
    constexpr std::string_view kNeeded[] = {"cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_ballot",
                                            "cl_khr_subgroup_non_uniform_arithmetic", "cl_khr_subgroup_shuffle"};
    const bool has_sub_groups = std::ranges::all_of(kNeeded, [&](std::string_view it) { return runtime_.has(it); });
    const ir::EntryPoint& entry = module.entry_points[0];
    const uint32_t wanted = kernel::choose_wave_size(entry, options.wave_size, diagnostics);
    const uint32_t least = options.wave_size != 0 ? wanted : std::max(entry.settings.wave_size[0], kernel::kQuadSize);
    for (options.wave_size = wanted; options.wave_size >= least; options.wave_size /= 2) {
      if (has_sub_groups && runtime_.has_sub_groups_of(options.wave_size)) return 0;
      if (options.wave_size <= kWidestPacket) return options.wave_size;
    }
    diagnostics.fatal(entry.loc, "'{}' cannot run waves of {} lanes", runtime_.name(), least);
  }

  const void* upload_arguments() {
    std::vector<Descriptor> block;
    for (const Descriptor& argument : arguments()) {
      if (program_.bindings[block.size()].kind == kernel::BindingKind::Single) {
        block.push_back(on_device(argument));
        continue;
      }
      const auto* first = static_cast<const Descriptor*>(argument.data);
      std::vector<Descriptor> row(first, first + argument.size / sizeof(Descriptor));
      for (Descriptor& element : row) element = on_device(element);
      block.push_back({runtime_.upload(row.data(), argument.size), argument.size});
    }
    return runtime_.upload(block.data(), std::span(block).size_bytes());
  }

  Descriptor on_device(const Descriptor& host) {
    return {copy_of(host.data, host.size), host.size, static_cast<uint32_t*>(copy_of(host.counter, sizeof(uint32_t)))};
  }

  // What is bound twice is one memory.
  void* copy_of(void* host, uint32_t size) {
    if (host == nullptr || size == 0) return nullptr;
    Descriptor& copy = copies_[host];
    if (copy.data == nullptr) copy = {runtime_.upload(host, size), size};
    return copy.data;
  }

  Runtime runtime_;
  kernel::Program program_;
  std::vector<uint32_t> words_;  // Until they are built, which is slow, and so waits until all is bound.
  std::string name_;
  std::map<void*, Descriptor> copies_;
  const void* block_ = nullptr;
};

}  // namespace
}  // namespace opencl

std::unique_ptr<Job> prepare_on_opencl(Pipeline& pipeline, std::span<const Shader> shaders,
                                       const DeviceOptions& options, Session& session) {
  auto job = std::make_unique<opencl::OpenClJob>(pipeline, options, session);
  job->compile(shaders[0]);
  return job;
}

}  // namespace sheen::run
