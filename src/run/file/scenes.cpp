#include "run/file/sections.h"

namespace sheen::run::file {
namespace {

using kernel::library::Point;
using kernel::library::Transform;
using kernel::library::transformed;

constexpr uint32_t kMost24Bits = (1U << 24) - 1;

Transform read_transform(const Node& node) {
  Transform transform = kernel::library::kIdentity;
  if (const std::optional<Node> list = node.find("Transform")) {
    const std::vector<Node> numbers = list->items(12);
    for (size_t i = 0; i < numbers.size(); ++i) transform[i / 4][i % 4] = static_cast<float>(numbers[i].real());
  }
  return transform;
}

// The bytes of the buffer that `name` names, which must have room for `count` records.
const Bytes& records(const Node& name, const Pipeline& pipeline, uint32_t count, uint32_t stride, uint32_t size) {
  const Buffer& buffer = name.lookup(pipeline.buffers, "buffer");
  const uint64_t needed = count == 0 ? 0 : uint64_t{count - 1} * stride + size;
  if (buffer.size() < needed) name.fail("'{}' has {} bytes, but {} are needed", buffer.name, buffer.size(), needed);
  return buffer.elements[0];
}

Point point_at(const Bytes& bytes, size_t offset, uint32_t size = sizeof(Point)) {
  Point point{};
  std::memcpy(&point, &bytes[offset], size);
  return point;
}

std::vector<uint32_t> read_indices(const Node& node, const Pipeline& pipeline, uint32_t vertex_count) {
  std::vector<uint32_t> indices;
  const std::optional<Node> name = node.find("IndexBuffer");
  if (!name) {
    node.refuse({"IndexFormat", "IndexCount"}, "needs an IndexBuffer");
    for (uint32_t i = 0; i < vertex_count; ++i) indices.push_back(i);
    return indices;
  }
  bool is_wide = true;
  node.read("IndexFormat", is_wide, {"Uint16", "Uint32"});
  const Format format{"", Number::Unsigned, is_wide ? 4U : 2U};
  const uint32_t count = node["IndexCount"].integer();
  const Bytes& bytes = records(*name, pipeline, count, format.size, format.size);
  for (uint32_t i = 0; i < count; ++i) {
    indices.push_back(static_cast<uint32_t>(channel_at(bytes, format, i)));
    if (indices[i] >= vertex_count) name->fail("index {} is {}, but VertexCount is {}", i, indices[i], vertex_count);
  }
  return indices;
}

Geometry read_triangles(const Node& node, const Pipeline& pipeline) {
  node.allow_keys({"VertexBuffer", "VertexFormat", "VertexStride", "VertexCount", "IndexBuffer", "IndexFormat",
                   "IndexCount", "Opaque", "Transform"});
  bool has_z = true;
  node.read("VertexFormat", has_z, {"RG32Float", "RGB32Float"});
  const uint32_t size = has_z ? 12 : 8;
  uint32_t stride = sizeof(Point);
  node.read("VertexStride", stride, size);
  const uint32_t count = node["VertexCount"].integer();
  const Bytes& bytes = records(node["VertexBuffer"], pipeline, count, stride, size);

  const std::vector<uint32_t> indices = read_indices(node, pipeline, count);
  if (indices.size() % 3 != 0) node.fail("{} corners do not make whole triangles", indices.size());
  const Transform transform = read_transform(node);
  Geometry geometry;
  for (const size_t i : indices) geometry.points.push_back(transformed(transform, point_at(bytes, i * stride, size)));
  node.read("Opaque", geometry.is_opaque);
  return geometry;
}

Geometry read_boxes(const Node& node, const Pipeline& pipeline) {
  node.allow_keys({"AABBBuffer", "AABBCount", "AABBStride", "Opaque"});
  constexpr uint32_t kSize = 2 * sizeof(Point);
  uint32_t stride = kSize;
  node.read("AABBStride", stride, kSize);
  const uint32_t count = node["AABBCount"].integer();
  const Bytes& bytes = records(node["AABBBuffer"], pipeline, count, stride, kSize);

  Geometry geometry{.is_procedural = true};
  for (size_t i = 0; i < count; ++i) {
    geometry.points.push_back(point_at(bytes, i * stride));
    geometry.points.push_back(point_at(bytes, i * stride + sizeof(Point)));
  }
  node.read("Opaque", geometry.is_opaque);
  return geometry;
}

Model read_model(const Node& node, const Pipeline& pipeline) {
  node.allow_keys({"Name", "Triangles", "AABBs"});
  Model model{node["Name"].as_name()};
  for (const Node& item : node.items_of("Triangles")) model.geometries.push_back(read_triangles(item, pipeline));
  const bool has_triangles = !model.geometries.empty();
  for (const Node& item : node.items_of("AABBs")) {
    if (has_triangles) item.fail("a BLAS holds Triangles or AABBs, not both");
    model.geometries.push_back(read_boxes(item, pipeline));
  }
  return model;
}

std::vector<Instance> read_instances(const Node& list, const Pipeline& pipeline) {
  std::vector<Instance> instances;
  for (const Node& node : list.items()) {
    node.allow_keys(
        {"BLAS", "Transform", "InstanceID", "InstanceMask", "InstanceContributionToHitGroupIndex", "InstanceFlags"});
    const Model& model = node["BLAS"].lookup(pipeline.models, "BLAS");
    Instance instance{static_cast<uint32_t>(&model - pipeline.models.data()), read_transform(node)};
    node.read("InstanceID", instance.id, 0, kMost24Bits);
    node.read("InstanceMask", instance.mask, 0, UINT8_MAX);
    node.read("InstanceContributionToHitGroupIndex", instance.hit_group_contribution, 0, kMost24Bits);
    for (const Node& flag : node.items_of("InstanceFlags")) {
      instance.flags |=
          1U << flag.choice({"TriangleCullDisable", "TriangleFrontCounterclockwise", "ForceOpaque", "ForceNonOpaque"});
    }
    instances.push_back(instance);
  }
  return instances;
}

Scene read_scene(const Node& node, const Pipeline& pipeline) {
  node.allow_keys({"Name", "ArraySize", "Instances"});
  Scene scene{node["Name"].as_name()};
  uint32_t count = 1;
  node.read("ArraySize", count, 1);
  for (const Node& list : node["Instances"].one_or_items(count)) {
    scene.elements.push_back(read_instances(list, pipeline));
  }
  return scene;
}

}  // namespace

void read_acceleration_structures(const Node& node, Pipeline& pipeline) {
  node.allow_keys({"BLAS", "TLAS"});
  for (const Node& item : node.items_of("BLAS")) add_named(pipeline.models, read_model(item, pipeline), item);
  for (const Node& item : node.items_of("TLAS")) add_named(pipeline.scenes, read_scene(item, pipeline), item);
}

}  // namespace sheen::run::file
