#include "run/file/sections.h"

namespace sheen::run::file {
namespace {

using ir::ResourceKind;

constexpr uint32_t kLastHeapIndex = 999'999;  // As in Direct3D.

constexpr ViewKind kViewKinds[] = {
    {"ConstantBuffer", ResourceKind::ConstantBuffer},
    {"Buffer", ResourceKind::TypedBuffer},
    {"RWBuffer", ResourceKind::TypedBuffer, true},
    {"StructuredBuffer", ResourceKind::StructuredBuffer},
    {"RWStructuredBuffer", ResourceKind::StructuredBuffer, true},
    {"ByteAddressBuffer", ResourceKind::RawBuffer},
    {"RWByteAddressBuffer", ResourceKind::RawBuffer, true},
    {"Texture1D", ResourceKind::Texture1D},
    {"RWTexture1D", ResourceKind::Texture1D, true},
    {"Texture1DArray", ResourceKind::Texture1DArray},
    {"RWTexture1DArray", ResourceKind::Texture1DArray, true},
    {"Texture2D", ResourceKind::Texture2D},
    {"RWTexture2D", ResourceKind::Texture2D, true},
    {"Texture2DArray", ResourceKind::Texture2DArray},
    {"RWTexture2DArray", ResourceKind::Texture2DArray, true},
    {"Texture3D", ResourceKind::Texture3D},
    {"RWTexture3D", ResourceKind::Texture3D, true},
    {"TextureCube", ResourceKind::TextureCube},
    {"TextureCubeArray", ResourceKind::TextureCubeArray},
    {"SampledTexture2D", ResourceKind::Texture2D, false, true},
    {"Sampler", ResourceKind::Sampler},
    {"AccelerationStructure", ResourceKind::AccelerationStructure},
};

// What keeps a texture of this size from being of this kind, or nothing.
std::string_view shape_problem(const Extent& extent, ResourceKind kind) {
  const auto& shape = ir::info(kind);
  if (shape.is_cube && extent.width != extent.height) return "its Width and Height differ";
  if (shape.is_cube && (shape.is_arrayed ? extent.layers % 6 : extent.layers - 6) != 0) return "a cube takes 6 Layers";
  if (!shape.is_cube && !shape.is_arrayed && extent.layers != 1) return "it has several Layers";
  if (kind != ResourceKind::Texture3D && extent.depth != 1) return "its Depth is not 1";
  return shape.dimensions == 1 && extent.height != 1 ? "its Height is not 1" : "";
}

void find_contents(const Node& name, Resource& resource, Pipeline& pipeline) {
  const ViewKind& view = resource.view;
  if (view.kind == ResourceKind::Sampler || view.has_sampler) {
    resource.sampler = &name.lookup(pipeline.samplers, "sampler");
  }
  if (view.kind == ResourceKind::AccelerationStructure) {
    resource.scene = &name.lookup(pipeline.scenes, "TLAS");
  } else if (view.kind != ResourceKind::Sampler) {
    resource.buffer = &name.lookup(pipeline.buffers, "buffer");
  }
  if (!view.is_texture()) return;
  const std::optional<Extent>& extent = resource.buffer->extent;
  const std::string_view problem = extent ? shape_problem(*extent, view.kind) : "it has no OutputProps";
  if (!problem.empty()) name.fail("'{}' cannot be a {}: {}", resource.name, view.name, problem);
}

void read_slots(const Node& node, uint32_t set, Resource& resource) {
  if (const std::optional<Node> binding = node.find("DirectXBinding")) {
    node.refuse({"HeapIndex"}, "cannot be given with a DirectXBinding");
    binding->allow_keys({"Register", "Space"});
    resource.directx = Slot{(*binding)["Register"].integer()};
    binding->read("Space", resource.directx->space);
    resource.vulkan = resource.directx;  // As the compiler maps registers by default.
  }
  if (const std::optional<Node> binding = node.find("VulkanBinding")) {
    binding->allow_keys({"Binding", "CounterBinding"});
    resource.vulkan = Slot{(*binding)["Binding"].integer(), set};
    if (const std::optional<Node> counter = binding->find("CounterBinding")) {
      resource.vulkan_counter = Slot{counter->integer(), set};
    }
  }
  if (const std::optional<Node> index = node.find("HeapIndex")) resource.heap_index = index->integer(0, kLastHeapIndex);
  if (!resource.vulkan && !resource.heap_index) {
    node.fail("'{}' needs a DirectXBinding, a VulkanBinding or a HeapIndex", resource.name);
  }
}

// A device may keep texels apart from plain bytes, so a write through one view would not show in the other.
void check_aliasing(const Node& name, const Resource& resource, const Pipeline& pipeline) {
  const ViewKind& view = resource.view;
  for (const Resource& old : pipeline.resources) {
    const bool is_alike = view.holds_texels() || old.view.holds_texels() ? old.view.kind == view.kind : true;
    if (resource.buffer && old.buffer == resource.buffer && !is_alike && (view.is_writable || old.view.is_writable)) {
      name.fail("'{}' cannot be both a {} and a {}", resource.name, old.view.name, view.name);
    }
  }
}

// Samplers have a heap of their own.
void check_heap_place(const Node& name, const Resource& resource, const Pipeline& pipeline) {
  for (const Resource& old : pipeline.resources) {
    if (!resource.heap_index || !old.heap_index) continue;
    const bool shares_heap = (old.view.kind == ResourceKind::Sampler) == (resource.view.kind == ResourceKind::Sampler);
    if (shares_heap && *resource.heap_index < *old.heap_index + old.count() &&
        *old.heap_index < *resource.heap_index + resource.count()) {
      name.fail("'{}' is bound where '{}' is", resource.name, old.name);
    }
  }
}

Resource read_resource(const Node& node, uint32_t set, Pipeline& pipeline) {
  node.allow_keys(
      {"Name", "Kind", "DirectXBinding", "VulkanBinding", "HeapIndex", "HasCounter", "TilesMapped", "IsReserved"});
  node.refuse({"TilesMapped", "IsReserved"}, "is not supported: Sheen has no sparse resources");
  Resource resource{node["Name"].as_name(), node["Kind"].row_of(kViewKinds)};
  bool has_counter = false;  // Every buffer has one.
  node.read("HasCounter", has_counter);
  find_contents(node["Name"], resource, pipeline);
  read_slots(node, set, resource);
  check_aliasing(node["Name"], resource, pipeline);
  check_heap_place(node["Name"], resource, pipeline);
  return resource;
}

}  // namespace

void read_descriptor_sets(const Node& root, Pipeline& pipeline) {
  pipeline.resources_loc = root.find("DescriptorSets").value_or(root).key_loc();
  uint32_t set = 0;
  for (const Node& node : root.items_of("DescriptorSets")) {
    node.allow_keys({"Resources"});
    for (const Node& item : node["Resources"].items()) pipeline.resources.push_back(read_resource(item, set, pipeline));
    ++set;
  }
}

}  // namespace sheen::run::file
