// What a pipeline file says, checked and with its names resolved. docs/running.md describes the format.
#pragma once

#include <algorithm>
#include <array>
#include <cfloat>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "ir/interface.h"
#include "ir/types.h"
#include "kernel/library/layout.h"
#include "kernel/library/scene.h"
#include "run/formats.h"

namespace sheen::run {

using Bytes = std::vector<uint8_t>;

inline uint64_t channel_at(const Bytes& bytes, const Format& format, size_t index) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data() + index * format.size, format.size);
  return bits;
}

inline void append_channel(Bytes& bytes, const Format& format, uint64_t bits) {
  bytes.resize(bytes.size() + format.size);
  std::memcpy(bytes.data() + bytes.size() - format.size, &bits, format.size);
}

struct Named {
  std::string name;
  SourceLoc loc;
};

// Texels are packed by mip, then by layer or slice, then by row.
struct Extent {
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t depth = 1;
  uint32_t layers = 1;  // A cube has six.
  uint32_t mips = 1;

  Extent mip(uint32_t level) const {
    return {std::max(width >> level, 1U), std::max(height >> level, 1U), std::max(depth >> level, 1U), layers};
  }
  uint64_t texel_count() const {
    uint64_t count = 0;
    for (uint32_t level = 0; level < mips; ++level) {
      const Extent size = mip(level);
      count += uint64_t{size.width} * size.height * size.depth * layers;
    }
    return count;
  }
};

struct Buffer : Named {
  Format format;
  uint32_t channels = 1;
  uint32_t stride = 0;  // Zero if none was given.
  std::optional<Extent> extent;
  std::vector<Bytes> elements;     // One, unless it is an array of resources. All are of one size.
  std::vector<uint32_t> counters;  // One for each element.
  bool states_counters = false;

  size_t size() const { return elements[0].size(); }
  uint32_t texel_size() const { return format.size * channels; }
};

// Both devices start from the CPU's descriptions of these.
using kernel::library::Address;
using kernel::library::Comparison;
using kernel::library::Filter;
using kernel::library::Geometry;
using kernel::library::Instance;

struct Sampler : Named {
  kernel::library::Sampler state{.min_filter = Filter::Linear, .mag_filter = Filter::Linear, .max_lod = FLT_MAX};
};

// A bottom-level acceleration structure. Its triangles have been transformed already.
struct Model : Named {
  std::vector<Geometry> geometries;
};

// A top-level acceleration structure, or an array of them.
struct Scene : Named {
  std::vector<std::vector<Instance>> elements;
};

struct ViewKind {
  std::string_view name;
  ir::ResourceKind kind = ir::ResourceKind::Sampler;
  bool is_writable = false;
  bool has_sampler = false;

  bool is_texture() const { return kind > ir::ResourceKind::TypedBuffer && kind <= ir::ResourceKind::TextureCubeArray; }
  bool holds_texels() const { return is_texture() || kind == ir::ResourceKind::TypedBuffer; }
};

// A register and its space, or a binding and its set.
struct Slot {
  uint32_t index = 0;
  uint32_t space = 0;

  bool operator==(const Slot&) const = default;
};

struct Resource : Named {
  ViewKind view;
  Buffer* buffer = nullptr;
  const Sampler* sampler = nullptr;
  const Scene* scene = nullptr;
  std::optional<Slot> directx;
  std::optional<Slot> vulkan;
  std::optional<Slot> vulkan_counter;
  std::optional<uint32_t> heap_index;

  uint32_t count() const {
    return static_cast<uint32_t>(buffer ? buffer->elements.size() : scene ? scene->elements.size() : 1);
  }
};

struct Constant {
  uint32_t id = 0;
  Bytes value;
};

// Its name is the entry point's.
struct Stage : Named {
  ir::Stage stage = ir::Stage::Compute;
  std::vector<Constant> specializations;
};

struct Attribute : Named {
  Format format;
  uint32_t channels = 1;
  uint32_t offset = 0;
};

enum class Topology : uint8_t { PointList, LineList, TriangleList, PatchList };

struct Draw {
  Buffer* vertices = nullptr;
  std::vector<Attribute> attributes;
  uint32_t vertex_stride = 0;
  uint32_t vertex_count = 0;
  Topology topology = Topology::TriangleList;
  uint32_t control_points = 0;
  Buffer* render_target = nullptr;
  Buffer* depth_target = nullptr;
};

enum class Rule : uint8_t { Exact, Ulps, Epsilon };

struct Result : Named {
  Rule rule = Rule::Exact;
  const Buffer* actual = nullptr;
  const Buffer* expected = nullptr;
  uint32_t ulps = 0;
  double epsilon = 0;
  double zero_tolerance = 0;
  bool may_flush_denormals = true;
};

// Its parts point at each other, so it moves but is not copied.
struct Pipeline {
  Pipeline() = default;
  Pipeline(Pipeline&&) = default;

  std::vector<Stage> stages;
  std::vector<Buffer> buffers;
  std::vector<Sampler> samplers;
  std::vector<Model> models;
  std::vector<Scene> scenes;
  std::vector<Resource> resources;
  SourceLoc resources_loc;
  Bytes push_constants;
  std::array<uint32_t, 3> groups{1, 1, 1};
  std::optional<Draw> draw;
  std::vector<Result> results;
};

}  // namespace sheen::run
