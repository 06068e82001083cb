#pragma once

#include <cstdint>
#include <string>

namespace sheen::kernel::opencl {

// What the OpenCL and Intel targets take beyond kernel::Options.
struct Options {
  uint32_t simd = 0;   // A work-item is a packet of this many threads, or with zero is one thread.
  std::string device;  // Intel's name for a GPU.
  bool has_hardware_rays = false;
};

}  // namespace sheen::kernel::opencl
