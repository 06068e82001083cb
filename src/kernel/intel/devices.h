// The GPUs that Sheen builds for, and what each lacks.
#pragma once

#include <string_view>

#include "kernel/opencl/options.h"
#include "kernel/program.h"

namespace sheen::kernel::intel {

struct Device {
  std::string_view name;  // ocloc's.
  uint32_t narrowest_wave;
  uint32_t widest_wave_with_calls;
  uint32_t shared_size;  // In bytes, for a group.
  bool has_doubles = false;
  bool has_ray_queries = false;
};

// Whether the code depends on the size of its sub-groups.
inline bool needs_waves(const Program& program) {
  return program.lanes == 1 && program.cooperating_lanes == program.wave_size;
}

// As Options::wave_size says, for a kernel whose author has left it open: zero, unless its code needs narrow waves.
uint32_t default_wave_size(const Device& device, const ir::Module& module);

// Errors are fatal in both.
const Device& choose_device(const opencl::Options& options, Diagnostics& diagnostics);
void check_features(const Device& device, const ir::Module& prepared, const Program& program, Diagnostics& diagnostics);

}  // namespace sheen::kernel::intel
