#include "kernel/library/scene.h"

#include <embree3/rtcore.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <memory>
#include <optional>
#include <span>

#include "base/format.h"
#include "kernel/library/layout.h"

namespace sheen::kernel::library {
namespace {

constexpr double kLastCell = UINT16_MAX;
// Bounds grow by this many cells, which covers the rounding of a ray's own coordinates.
constexpr double kMargin = 1;
constexpr float kFarthest = 1e30F;  // Areas overflow beyond it.
constexpr uint32_t kLow24Bits = 0xffffff;

struct Box {
  Point low{FLT_MAX, FLT_MAX, FLT_MAX};
  Point high{-FLT_MAX, -FLT_MAX, -FLT_MAX};

  void add(const Point& point) {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point[axis]);
      high[axis] = std::max(high[axis], point[axis]);
    }
  }
};

struct Leaf {
  Box box;
  uint32_t link;
};

// What Embree builds. A leaf has only a link.
struct Branch {
  std::array<const Branch*, 2> children{};
  std::array<Box, 2> boxes;
  uint32_t link = 0;
};

Branch* new_branch(RTCThreadLocalAllocator allocator) {
  return new (rtcThreadLocalAlloc(allocator, sizeof(Branch), alignof(Branch))) Branch;
}

RTCBuildArguments build_arguments(RTCBVH bvh, std::span<RTCBuildPrimitive> primitives) {
  RTCBuildArguments arguments = rtcDefaultBuildArguments();
  arguments.bvh = bvh;
  arguments.maxDepth = kDeepestTree;
  arguments.maxLeafSize = 1;
  arguments.primitives = primitives.data();
  arguments.primitiveCount = arguments.primitiveArrayCapacity = primitives.size();
  arguments.createNode = [](RTCThreadLocalAllocator allocator, unsigned, void*) -> void* {
    return new_branch(allocator);
  };
  arguments.createLeaf = [](RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* first, size_t, void*) -> void* {
    Branch* leaf = new_branch(allocator);
    leaf->link = first->primID;
    return leaf;
  };
  arguments.setNodeChildren = [](void* node, void** children, unsigned count, void*) {
    for (unsigned i = 0; i < count; ++i) static_cast<Branch*>(node)->children[i] = static_cast<Branch*>(children[i]);
  };
  arguments.setNodeBounds = [](void* node, const RTCBounds** bounds, unsigned count, void*) {
    for (unsigned i = 0; i < count; ++i) {
      const RTCBounds& box = *bounds[i];
      static_cast<Branch*>(node)->boxes[i] = {{box.lower_x, box.lower_y, box.lower_z},
                                              {box.upper_x, box.upper_y, box.upper_z}};
    }
  };
  return arguments;
}

bool is_active(const Point& point) {
  return std::ranges::all_of(point, [](float coordinate) { return std::abs(coordinate) < kFarthest; });
}

std::optional<Transform> inverse(const Transform& rows) {
  const auto at = [&](uint32_t row, uint32_t column) { return double{rows[row % 3][column % 3]}; };
  const auto cofactor = [&](uint32_t row, uint32_t column) {
    return at(row + 1, column + 1) * at(row + 2, column + 2) - at(row + 1, column + 2) * at(row + 2, column + 1);
  };
  const double determinant = at(0, 0) * cofactor(0, 0) + at(0, 1) * cofactor(0, 1) + at(0, 2) * cofactor(0, 2);
  if (!std::isnormal(determinant)) return std::nullopt;
  Transform result{};
  for (uint32_t row = 0; row < 3; ++row) {
    double translation = 0;
    for (uint32_t column = 0; column < 3; ++column) {
      const double item = cofactor(column, row) / determinant;
      result[row][column] = static_cast<float>(item);
      translation -= item * rows[column][3];
    }
    result[row][3] = static_cast<float>(translation);
  }
  return result;
}

class SceneWriter {
 public:
  Blob write(const Scene& scene) {
    const uint32_t header = append(Tree{});
    std::vector<Model> models;
    models.reserve(scene.models.size());
    for (const std::vector<Geometry>& geometries : scene.models) models.push_back(add_model(geometries));
    std::vector<Leaf> leaves;
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
      const Instance& instance = scene.instances[i];
      if (instance.model >= models.size()) return {.error = format("instance {} has no bottom-level structure", i)};
      if (const std::optional<Leaf> leaf = add_instance(instance, i, models[instance.model])) leaves.push_back(*leaf);
    }
    put(header, add_tree(leaves).tree);
    if (blob_.words.size() > Descriptor::kMaxSize / sizeof(uint32_t)) blob_.error = "the scene needs more than 2 GB";
    if (!blob_.error.empty()) blob_.words.clear();
    return std::move(blob_);
  }

 private:
  struct Model {
    Tree tree{};
    Box box;
  };

  template <class Record>
  void put(uint32_t offset, const Record& record) {
    std::memcpy(&blob_.words[offset / sizeof(uint32_t)], &record, sizeof record);
  }

  template <class Record>
  uint32_t append(const Record& record) {
    const size_t offset = (blob_.words.size() * sizeof(uint32_t) + kLinkKindBits) & ~size_t{kLinkKindBits};
    blob_.words.resize((offset + sizeof record) / sizeof(uint32_t));
    put(offset, record);
    return offset;
  }

  Model add_model(const std::vector<Geometry>& geometries) {
    std::vector<Leaf> leaves;
    for (uint32_t index = 0; index < geometries.size(); ++index) {
      const Geometry& geometry = geometries[index];
      const size_t corners = geometry.is_procedural ? 2 : 3;
      for (uint32_t i = 0; i < geometry.points.size() / corners; ++i) {
        Primitive primitive{.is_opaque = geometry.is_opaque, .geometry_index = index, .primitive_index = i};
        Box box;
        bool is_whole = true;
        for (size_t corner = 0; corner < corners; ++corner) {
          const Point& point = geometry.points[i * corners + corner];
          std::ranges::copy(point, primitive.points[corner]);
          box.add(point);
          is_whole &= is_active(point);
        }
        if (is_whole) leaves.push_back({box, append(primitive) | (geometry.is_procedural ? kBoxLink : kTriangleLink)});
      }
    }
    return add_tree(leaves);
  }

  // Nothing if no ray can hit it.
  std::optional<Leaf> add_instance(const Instance& instance, uint32_t index, const Model& model) {
    const std::optional<Transform> world_to_object = inverse(instance.transform);
    if (!world_to_object || model.tree.root == 0) return std::nullopt;
    Box box;
    for (uint32_t corner = 0; corner < 8; ++corner) {
      Point point{};
      for (uint32_t axis = 0; axis < 3; ++axis)
        point[axis] = ((corner >> axis & 1) != 0 ? model.box.high : model.box.low)[axis];
      point = transformed(instance.transform, point);
      if (!is_active(point)) return std::nullopt;
      box.add(point);
    }
    PlacedTree placed{.tree = model.tree,
                      .mask = instance.mask & 0xff,
                      .flags = instance.flags,
                      .index = index,
                      .id = instance.id & kLow24Bits,
                      .hit_group_contribution = instance.hit_group_contribution & kLow24Bits};
    std::memcpy(placed.world_to_object, world_to_object->data(), sizeof(Transform));
    std::memcpy(placed.object_to_world, instance.transform.data(), sizeof(Transform));
    return Leaf{box, append(placed) | kInstanceLink};
  }

  Model add_tree(const std::vector<Leaf>& leaves) {
    Model model;
    if (leaves.empty()) return model;
    std::vector<RTCBuildPrimitive> primitives;
    primitives.reserve(leaves.size());
    for (const auto& [box, link] : leaves) {
      primitives.push_back({box.low[0], box.low[1], box.low[2], 0, box.high[0], box.high[1], box.high[2], link});
      model.box.add(box.low);
      model.box.add(box.high);
    }
    double extent = 1 / kFarthest;
    for (uint32_t axis = 0; axis < 3; ++axis)
      extent = std::max<double>(extent, model.box.high[axis] - model.box.low[axis]);
    model.tree.cells_per_unit = static_cast<float>((kLastCell - 4 * kMargin) / extent);
    for (uint32_t axis = 0; axis < 3; ++axis) {
      model.tree.grid_origin[axis] = static_cast<float>(model.box.low[axis] - 2 * kMargin / model.tree.cells_per_unit);
    }

    const std::unique_ptr<RTCBVHTy, decltype(&rtcReleaseBVH)> bvh(rtcNewBVH(device_.get()), rtcReleaseBVH);
    const RTCBuildArguments arguments = build_arguments(bvh.get(), primitives);
    if (const auto* root = static_cast<const Branch*>(rtcBuildBVH(&arguments))) {
      model.tree.root = add_branch(*root, model.tree);
    } else {
      blob_.error = format("Embree could not build a tree of at most {} levels", kDeepestTree);
    }
    return model;
  }

  uint32_t add_branch(const Branch& branch, const Tree& tree) {
    if (branch.link != 0) return branch.link;
    Node node{};
    const uint32_t offset = append(node);
    for (const uint32_t child : {0, 1}) {
      for (uint32_t axis = 0; axis < 3; ++axis) {
        const auto cell = [&](const Point& point) {
          return (double{point[axis]} - tree.grid_origin[axis]) * tree.cells_per_unit;
        };
        const double low = std::clamp(std::floor(cell(branch.boxes[child].low) - kMargin), 0.0, kLastCell);
        const double high = std::clamp(std::ceil(cell(branch.boxes[child].high) + kMargin), 0.0, kLastCell);
        node.bounds[child][axis] = static_cast<uint32_t>(low) | static_cast<uint32_t>(high) << 16;
      }
      node.children[child] = add_branch(*branch.children[child], tree);
    }
    put(offset, node);
    return offset | kNodeLink;
  }

  std::unique_ptr<RTCDeviceTy, decltype(&rtcReleaseDevice)> device_{rtcNewDevice(nullptr), rtcReleaseDevice};
  Blob blob_;
};

}  // namespace

Point transformed(const Transform& rows, const Point& point) {
  Point result{};
  for (uint32_t i = 0; i < 3; ++i)
    result[i] = rows[i][0] * point[0] + rows[i][1] * point[1] + rows[i][2] * point[2] + rows[i][3];
  return result;
}

Blob lay_out(const Scene& scene) { return SceneWriter().write(scene); }

}  // namespace sheen::kernel::library
