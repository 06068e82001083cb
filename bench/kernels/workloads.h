// What the kernels of the benchmark are given, and what they must compute.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "kernel/library/scene.h"

namespace sheen::bench {

inline constexpr uint32_t kGroupSize = 256;
inline constexpr uint32_t kPictureSize = 512;

struct Inputs {
  Inputs();

  std::vector<float> numbers;     // From zero to one.
  std::vector<uint32_t> picture;  // RGBA8.
  kernel::library::Geometry landscape;
};

struct Workload {
  std::string_view name;  // Of the HLSL file, and of the ISPC function.
  uint32_t groups;
  std::vector<float> expected;  // From plain C++, or from Embree.
  // The share of results that may differ, where one rounding decides between far-apart values.
  double tolerated_share = 0;

  bool accepts(const float* results) const;
};

std::vector<Workload> make_workloads(const Inputs& inputs);

}  // namespace sheen::bench
