// Runs each kernel on the CPU back end, on lavapipe and in ISPC, turn and turn about. docs/kernels.md has the method.
#include <dlfcn.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "bench/kernels/workloads.h"
#include "driver/compile.h"
#include "kernel/cpu/kernel.h"
#include "run/device.h"

namespace sheen::bench {
namespace {

constexpr int kRounds = 5;
constexpr double kLeastTurn = 20;  // In milliseconds: a turn repeats its dispatch for this long.
// Only their start is timed.
constexpr const char* kLongKernels[] = {"examples/engine/cull_lights.hlsl", "examples/ray_trace.hlsl"};

// In milliseconds. The CPU time is all of the process's threads'.
struct Time {
  double wall = INFINITY;
  double cpu = INFINITY;

  // Keeps the least, and gives this run's wall time.
  template <class Action>
  double measure(Action action) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t ticks = std::clock();
    action();
    cpu = std::min(cpu, 1000.0 * static_cast<double>(std::clock() - ticks) / CLOCKS_PER_SEC);
    const double elapsed = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    wall = std::min(wall, elapsed);
    return elapsed;
  }
};

class Starter final : public driver::KernelBackEnd {
 public:
  driver::KernelFiles finish(ir::Module& module, const driver::Options& options, Diagnostics& diagnostics) override {
    kernel::cpu::Kernel::compile(module, options.cpu, diagnostics);
    return {};
  }
};

// From the source file to a kernel that can be dispatched.
Time time_start(const std::string& path, std::string_view jit, run::Session& session) {
  const std::vector<std::string_view> arguments{"--target", "cpu", "--jit", jit, "-T", "cs_6_6", path};
  Starter starter;
  Time time;
  for (int i = 0; i < 3; ++i) time.measure([&] { session.absorb(driver::compile(arguments, session.files, starter)); });
  return time;
}

template <class T>
run::Buffer buffer_of(const char* name, const std::vector<T>& items) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(items.data());
  run::Buffer buffer{{name}, run::kFloat32};
  buffer.elements = {{bytes, bytes + items.size() * sizeof(T)}};
  buffer.counters = {0};
  return buffer;
}

// Every kernel is offered the same resources, at the registers that the HLSL files name.
run::Pipeline make_pipeline(const Inputs& inputs, const Workload& workload) {
  using enum ir::ResourceKind;
  run::Pipeline pipeline;
  pipeline.stages = {{{"main"}}};
  pipeline.groups = {workload.groups, 1, 1};
  pipeline.buffers = {buffer_of("input", inputs.numbers),
                      buffer_of("output", std::vector<float>(workload.expected.size())),
                      buffer_of("picture", inputs.picture)};
  run::Buffer& picture = pipeline.buffers[2];
  picture.format = run::kUnorm8;
  picture.channels = 4;
  picture.extent = {kPictureSize, kPictureSize};
  std::ranges::fill(pipeline.samplers.emplace_back().state.address, run::Address::Wrap);
  pipeline.resources = {{{"input"}, {"StructuredBuffer", StructuredBuffer}, pipeline.buffers.data()},
                        {{"output"}, {"RWStructuredBuffer", StructuredBuffer, true}, &pipeline.buffers[1]},
                        {{"picture"}, {"Texture2D", Texture2D}, &picture},
                        {{"tiling"}, {"Sampler", Sampler}, nullptr, pipeline.samplers.data()}};
  if (workload.name == "occlusion") {
    pipeline.models = {{{"landscape"}, {inputs.landscape}}};
    pipeline.scenes = {{{"scene"}, {{run::Instance{}}}}};
    pipeline.resources.push_back(
        {{"scene"}, {"AccelerationStructure", AccelerationStructure}, nullptr, nullptr, pipeline.scenes.data()});
  }
  uint32_t slot = 0;
  for (run::Resource& resource : pipeline.resources) resource.directx = resource.vulkan = run::Slot{slot++};
  return pipeline;
}

class IspcJob final : public run::Job {
 public:
  using Function = void(const float* input, const uint32_t* data, float* output, uint32_t first, uint32_t end);

  IspcJob(void* function, run::Pipeline& pipeline, const Inputs& inputs, uint32_t threads)
      : function_(reinterpret_cast<Function*>(function)),
        pipeline_(pipeline),
        arena_(static_cast<int>(threads)),
        data_(pipeline.scenes.empty() ? inputs.picture : kernel::library::lay_out({{{inputs.landscape}}, {{}}}).words) {
  }

  void execute() override {
    const auto floats = [&](size_t i) { return reinterpret_cast<float*>(pipeline_.buffers[i].elements[0].data()); };
    arena_.execute([&] {
      tbb::parallel_for(tbb::blocked_range<uint32_t>(0, pipeline_.groups[0]),
                        [&](const tbb::blocked_range<uint32_t>& groups) {
                          function_(floats(0), data_.data(), floats(1), groups.begin(), groups.end());
                        });
    });
  }
  void read_back() override {}

 private:
  Function* function_;
  run::Pipeline& pipeline_;
  tbb::task_arena arena_;
  std::vector<uint32_t> data_;
};

struct Contender {
  const char* name;
  run::Pipeline pipeline;
  std::unique_ptr<run::Job> job;
  Time time;
};

class Race {
 public:
  // `dxc_folder` has DXC's SPIR-V of each kernel, or is empty.
  Race(void* ispc, std::string dxc_folder, uint32_t threads, run::Session& session)
      : ispc_(ispc), dxc_folder_(std::move(dxc_folder)), options_{.thread_count = threads}, session_(session) {}

  void run(std::span<char*> only) {
    print("{} thread(s); wall time, then CPU time, in ms\n", options_.thread_count);
    print("{:<15}{:>14}{:>16}{:>16}{:>16}{:>16}{:>16}\n", "", "JIT", "Sheen", "lavapipe", "ISPC", "x lavapipe",
          "x ISPC");
    for (const Workload& workload : make_workloads(inputs_)) {
      if (only.empty() || std::ranges::count(only, workload.name) != 0) run(workload);
    }
    print("{:<77}", "geometric mean");
    for (const Time& sum : log_sums_)
      print("{:>8.2f}{:>8.2f}", std::exp(sum.wall / count_), std::exp(sum.cpu / count_));
    print("\n");
    for (const char* path : kLongKernels) {
      const Time start = time_start(format("{}/{}", SHEEN_SOURCE_DIR, path), "auto", session_);
      const Time jit = time_start(format("{}/{}", SHEEN_SOURCE_DIR, path), "always", session_);
      print("{}: start {:.1f} {:.1f}, JIT {:.1f} {:.1f}\n", path, start.wall, start.cpu, jit.wall, jit.cpu);
    }
  }

 private:
  template <class... Arguments>
  static void print(std::string_view pattern, const Arguments&... arguments) {
    std::fputs(format(pattern, arguments...).c_str(), stdout);
  }

  void run(const Workload& workload) {
    const std::string path = format("{}/bench/kernels/{}.hlsl", SHEEN_SOURCE_DIR, workload.name);
    const run::Shader native{path, "main", {"-T", "cs_6_6", "--jit", "always", path}};
    const run::Shader spirv{path, "main", {"-T", "cs_6_6", "-spirv", "-fspv-target-env=vulkan1.3", path}};
    void* peer = dlsym(ispc_, std::string(workload.name).c_str());
    if (peer == nullptr) session_.diagnostics.fatal({}, "the ISPC library has no '{}'", workload.name);
    std::array<Contender, 4> field{{{"Sheen", make_pipeline(inputs_, workload)},
                                    {"lavapipe", make_pipeline(inputs_, workload)},
                                    {"ISPC", make_pipeline(inputs_, workload)},
                                    {"DXC on lavapipe", make_pipeline(inputs_, workload)}}};
    const std::span<Contender> all = std::span(field).first(dxc_folder_.empty() ? 3 : 4);
    const std::string dxc_path = format("{}/{}.spv", dxc_folder_, workload.name);
    const run::Shader dxc{dxc_path, "main", {dxc_path}};
    if (!dxc_folder_.empty()) all[3].job = run::prepare_on_vulkan(all[3].pipeline, {&dxc, 1}, options_, session_);
    all[0].job = run::prepare_on_cpu(all[0].pipeline, {&native, 1}, options_, session_);
    all[1].job = run::prepare_on_vulkan(all[1].pipeline, {&spirv, 1}, options_, session_);
    all[2].job = std::make_unique<IspcJob>(peer, all[2].pipeline, inputs_, options_.thread_count);
    for (Contender& contender : all) check(contender, workload);
    for (int round = 0; round < kRounds; ++round) {
      for (Contender& contender : all) {
        for (double spent = 0; spent < kLeastTurn;) spent += contender.time.measure([&] { contender.job->execute(); });
      }
    }

    const Time start = time_start(path, "always", session_);
    print("{:<15}{:>7.1f}{:>7.1f}", workload.name, start.wall, start.cpu);
    for (const Contender& contender : all.first(3)) print("{:>8.2f}{:>8.2f}", contender.time.wall, contender.time.cpu);
    for (size_t i = 0; i < log_sums_.size(); ++i) {
      const Time ratio{all[i + 1].time.wall / all[0].time.wall, all[i + 1].time.cpu / all[0].time.cpu};
      print("{:>8.2f}{:>8.2f}", ratio.wall, ratio.cpu);
      log_sums_[i] = {log_sums_[i].wall + std::log(ratio.wall), log_sums_[i].cpu + std::log(ratio.cpu)};
    }
    if (!dxc_folder_.empty())
      print("   DXC's SPIR-V takes {:.2f} times as long as ours", all[3].time.cpu / all[1].time.cpu);
    print("\n");
    ++count_;
  }

  void check(Contender& contender, const Workload& workload) {
    contender.job->execute();
    contender.job->read_back();
    if (!workload.accepts(reinterpret_cast<const float*>(contender.pipeline.buffers[1].elements[0].data()))) {
      session_.diagnostics.fatal({}, "{} gives wrong results for '{}'", contender.name, workload.name);
    }
  }

  void* ispc_;
  std::string dxc_folder_;
  run::DeviceOptions options_;
  run::Session& session_;
  Inputs inputs_;
  std::array<Time, 2> log_sums_{{{0, 0}, {0, 0}}};
  int count_ = 0;
};

}  // namespace
}  // namespace sheen::bench

int main(int argc, char** argv) {
  using namespace sheen;
  const auto threads = static_cast<uint32_t>(argc < 3 ? 0 : std::strtoul(argv[2], nullptr, 10));
  void* ispc = threads == 0 ? nullptr : dlopen(argv[1], RTLD_NOW);
  if (ispc == nullptr) {
    std::fputs("Usage: sheen_kernel_bench ISPC_LIBRARY THREADS [KERNEL...]\n", stderr);
    return 2;
  }
  setenv("LP_NUM_THREADS", argv[2], 1);
  DiskFiles files;
  run::Session session(files);
  const char* dxc_folder = std::getenv("SHEEN_DXC_SPIRV");
  try {
    bench::Race(ispc, dxc_folder ? dxc_folder : "", threads, session).run({argv + 3, argv + argc});
  } catch (const CompileAborted&) {
    std::fputs((session.compiler_messages + session.diagnostics.render(session.sources)).c_str(), stderr);
    return 1;
  }
  return 0;
}
