// Builds an acceleration structure for a kernel. This is the library sheen_kernel_scene, which links Embree.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernel/library/blob.h"

namespace sheen::kernel::library {

using Point = std::array<float, 3>;
using Transform = std::array<std::array<float, 4>, 3>;  // Rows, each ending with its translation.
inline constexpr Transform kIdentity{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

Point transformed(const Transform& rows, const Point& point);

struct Geometry {
  // Three for each triangle or, if it is procedural, each box's low and high corner. A primitive with a coordinate
  // that is not finite is inactive.
  std::vector<Point> points;
  bool is_procedural = false;
  bool is_opaque = true;
};

struct Instance {
  uint32_t model = 0;
  Transform transform = kIdentity;
  uint32_t id = 0;
  uint32_t mask = 0xff;
  uint32_t hit_group_contribution = 0;
  uint32_t flags = 0;  // D3D12_RAYTRACING_INSTANCE_FLAGS.
};

struct Scene {
  std::vector<std::vector<Geometry>> models;  // The bottom-level structures.
  std::vector<Instance> instances;
};

Blob lay_out(const Scene& scene);

}  // namespace sheen::kernel::library
