// The GPUs that Sheen builds for, and what each lacks.
#pragma once

#include <string_view>

#include "kernel/opencl/options.h"
#include "kernel/program.h"

namespace sheen::kernel::intel {

struct Device {
  std::string_view name;  // ocloc's.
  uint32_t narrowest_wave;
  uint32_t shared_size;  // In bytes, for a group.
  bool has_doubles = false;
  bool has_ray_queries = false;
};

// Errors are fatal in both.
const Device& choose_device(const opencl::Options& options, Diagnostics& diagnostics);
void check_features(const Device& device, const ir::Module& prepared, const Program& program, Diagnostics& diagnostics);

}  // namespace sheen::kernel::intel
