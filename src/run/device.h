// The places where a pipeline runs.
#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "run/pipeline.h"
#include "run/session.h"

namespace sheen::run {

struct Shader {
  std::string path;
  std::string entry_point;
  std::vector<std::string> arguments;  // All that compile it, the path included.
};

struct DeviceOptions {
  std::chrono::milliseconds timeout{10'000};
  uint32_t wave_size = 0;     // Zero leaves it to the shader, or else the device.
  uint32_t thread_count = 0;  // Of the CPU device; zero uses every core.
};

// A pipeline that is compiled and bound. It refers to the pipeline and the session, where its errors are fatal.
class Job {
 public:
  virtual ~Job() = default;

  // Dispatches or draws once, and waits.
  virtual void execute() = 0;
  // Brings the pipeline's buffers up to date.
  virtual void read_back() = 0;
};

// `shaders` has one for each of the pipeline's stages.
std::unique_ptr<Job> prepare_on_cpu(Pipeline& pipeline, std::span<const Shader> shaders, const DeviceOptions& options,
                                    Session& session);
std::unique_ptr<Job> prepare_on_opencl(Pipeline& pipeline, std::span<const Shader> shaders,
                                       const DeviceOptions& options, Session& session);
std::unique_ptr<Job> prepare_on_vulkan(Pipeline& pipeline, std::span<const Shader> shaders,
                                       const DeviceOptions& options, Session& session);

[[noreturn]] inline void report_timeout(const DeviceOptions& options, Diagnostics& diagnostics) {
  diagnostics.fatal({}, "the shader was still running after {} s; --timeout SECONDS allows longer",
                    std::chrono::duration<double>(options.timeout).count());
}

}  // namespace sheen::run
