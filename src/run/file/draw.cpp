#include "run/file/sections.h"

namespace sheen::run::file {
namespace {

constexpr uint32_t kLongestVertex = 2048;
constexpr uint32_t kMostControlPoints = 32;

Buffer* read_target(const Node& name, Pipeline& pipeline) {
  Buffer& buffer = name.lookup(pipeline.buffers, "buffer");
  const std::optional<Extent>& extent = buffer.extent;
  if (!extent || extent->depth * extent->layers * extent->mips * buffer.elements.size() != 1) {
    name.fail("'{}' must be one 2D texture, with OutputProps and no mips", buffer.name);
  }
  for (const Resource& resource : pipeline.resources) {
    if (resource.buffer == &buffer) name.fail("'{}' cannot be both a target and a {}", buffer.name, resource.view.name);
  }
  return &buffer;
}

void read_targets(const Node& bindings, Draw& draw, Pipeline& pipeline) {
  draw.render_target = read_target(bindings["RenderTarget"], pipeline);
  if (draw.render_target->format == kDepth32) bindings["RenderTarget"].fail("a Depth32 buffer is a DepthTarget");
  const std::optional<Node> name = bindings.find("DepthTarget");
  if (!name) return;
  const Buffer& depth = *(draw.depth_target = read_target(*name, pipeline));
  const Extent& size = *draw.render_target->extent;
  if (depth.format != kDepth32 || depth.channels != 1 || depth.extent->width != size.width ||
      depth.extent->height != size.height) {
    name->fail("'{}' must be one channel of Depth32, and {} by {} like the render target", depth.name, size.width,
               size.height);
  }
}

void read_vertices(const Node& bindings, Draw& draw, Pipeline& pipeline) {
  const std::optional<Node> name = bindings.find("VertexBuffer");
  if (!name) return bindings.refuse({"VertexAttributes"}, "needs a VertexBuffer");
  draw.vertices = &name->lookup(pipeline.buffers, "buffer");
  for (const Node& node : bindings["VertexAttributes"].items()) {
    node.allow_keys({"Name", "Format", "Channels", "Offset"});
    const Attribute attribute{node["Name"].as_name(), node["Format"].row_of(kFormats), node["Channels"].integer(1, 4),
                              node["Offset"].integer(0, kLongestVertex)};
    draw.vertex_stride = std::max(draw.vertex_stride, attribute.offset + attribute.channels * attribute.format.size);
    draw.attributes.push_back(attribute);
  }
  if (draw.attributes.empty()) name->fail("a VertexBuffer needs VertexAttributes");
  draw.vertex_stride = std::max(draw.vertex_stride, std::min(draw.vertices->stride, kLongestVertex));
  draw.vertex_count = static_cast<uint32_t>(draw.vertices->size() / draw.vertex_stride);
}

void read_topology(const Node& bindings, Draw& draw, const Pipeline& pipeline) {
  bindings.read("Topology", draw.topology, {"PointList", "LineList", "TriangleList", "PatchList"});
  const bool has_patches = draw.topology == Topology::PatchList;
  for (const ir::Stage stage : {ir::Stage::Hull, ir::Stage::Domain}) {
    if (has_patches != (std::ranges::count(pipeline.stages, stage, &Stage::stage) != 0)) {
      bindings.fail("a Hull stage, a Domain stage and the Topology PatchList need each other");
    }
  }
  if (!has_patches) return bindings.refuse({"PatchControlPoints"}, "needs the Topology PatchList");
  draw.control_points = bindings["PatchControlPoints"].integer(1, kMostControlPoints);
}

}  // namespace

void read_draw(const Node& root, Pipeline& pipeline) {
  const Node bindings = root["Bindings"];
  bindings.allow_keys(
      {"VertexBuffer", "VertexAttributes", "RenderTarget", "DepthTarget", "Topology", "PatchControlPoints"});
  Draw& draw = pipeline.draw.emplace();
  read_targets(bindings, draw, pipeline);
  read_vertices(bindings, draw, pipeline);
  read_topology(bindings, draw, pipeline);

  if (const std::optional<Node> parameters = root.find("DispatchParameters")) {
    parameters->allow_keys({"VertexCount"});
    draw.vertex_count = (*parameters)["VertexCount"].integer(0, draw.vertices ? draw.vertex_count : UINT32_MAX);
  } else if (!draw.vertices) {
    bindings.fail("a draw needs a VertexBuffer, or a VertexCount under DispatchParameters");
  }
}

}  // namespace sheen::run::file
