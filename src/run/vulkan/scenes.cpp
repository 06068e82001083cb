#include "run/vulkan/scenes.h"

#include "base/numbers.h"

// The loader exports no extension's functions.
#define DEVICE_FUNCTION(name) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(gpu_.device(), #name))

namespace sheen::run::vulkan {

SceneBuilder::SceneBuilder(Gpu& gpu, std::span<const Model> models) : gpu_(gpu) {
  for (const Model& model : models) {
    Parts parts;
    for (const Geometry& geometry : model.geometries) add_geometry(geometry, parts);
    const VkAccelerationStructureDeviceAddressInfoKHR info{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr,
        build(VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, parts)};
    models_.push_back(DEVICE_FUNCTION(vkGetAccelerationStructureDeviceAddressKHR)(gpu_.device(), &info));
  }
}

VkDeviceAddress SceneBuilder::upload(std::span<const uint8_t> bytes) {
  return gpu_.make_buffer(bytes, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR).address;
}

void SceneBuilder::add_geometry(const Geometry& geometry, Parts& parts) {
  const VkDeviceOrHostAddressConstKHR points{upload(bytes_of(geometry.points))};
  const uint32_t count = count_of(geometry.points);
  VkAccelerationStructureGeometryKHR part{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR};
  part.flags = geometry.is_opaque ? VK_GEOMETRY_OPAQUE_BIT_KHR : VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR;
  if (geometry.is_procedural) {
    part.geometryType = VK_GEOMETRY_TYPE_AABBS_KHR;
    part.geometry.aabbs = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR, nullptr, points,
                           sizeof(VkAabbPositionsKHR)};
  } else {
    part.geometry.triangles = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                               .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                               .vertexData = points,
                               .vertexStride = sizeof(kernel::library::Point),
                               .maxVertex = std::max(count, 1U) - 1,
                               .indexType = VK_INDEX_TYPE_NONE_KHR};
  }
  parts.geometries.push_back(part);
  parts.counts.push_back(count / (geometry.is_procedural ? 2 : 3));
}

VkAccelerationStructureKHR SceneBuilder::build(std::span<const Instance> instances) {
  std::vector<VkAccelerationStructureInstanceKHR> records;
  for (const Instance& instance : instances) {
    records.push_back(
        {{}, instance.id, instance.mask, instance.hit_group_contribution, instance.flags, models_[instance.model]});
    std::memcpy(&records.back().transform, &instance.transform, sizeof(VkTransformMatrixKHR));
  }
  VkAccelerationStructureGeometryKHR part{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR, nullptr,
                                          VK_GEOMETRY_TYPE_INSTANCES_KHR};
  part.geometry.instances = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                             .data = {upload(bytes_of(records))}};
  return build(VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, {{part}, {count_of(records)}});
}

VkAccelerationStructureKHR SceneBuilder::build(VkAccelerationStructureTypeKHR type, const Parts& parts) {
  constexpr VkDeviceSize kScratchAlignment = 256;  // The most that a device may ask.
  VkAccelerationStructureBuildGeometryInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = type,
      .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
      .geometryCount = count_of(parts.geometries),
      .pGeometries = parts.geometries.data()};
  VkAccelerationStructureBuildSizesInfoKHR sizes{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  const auto measure = DEVICE_FUNCTION(vkGetAccelerationStructureBuildSizesKHR);
  measure(gpu_.device(), VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, parts.counts.data(), &sizes);

  const Memory storage =
      gpu_.make_buffer({}, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, sizes.accelerationStructureSize);
  const VkAccelerationStructureCreateInfoKHR creation{.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                                                      .buffer = storage.buffer,
                                                      .size = storage.size,
                                                      .type = type};
  info.dstAccelerationStructure = gpu_.make(DEVICE_FUNCTION(vkCreateAccelerationStructureKHR),
                                            DEVICE_FUNCTION(vkDestroyAccelerationStructureKHR), creation);
  const Memory scratch =
      gpu_.make_buffer({}, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, sizes.buildScratchSize + kScratchAlignment);
  info.scratchData.deviceAddress = round_up(scratch.address, kScratchAlignment);

  std::vector<VkAccelerationStructureBuildRangeInfoKHR> ranges;
  for (const uint32_t count : parts.counts) ranges.push_back({count});
  gpu_.submit([&](VkCommandBuffer commands) {
    const VkAccelerationStructureBuildRangeInfoKHR* first = ranges.data();
    DEVICE_FUNCTION(vkCmdBuildAccelerationStructuresKHR)(commands, 1, &info, &first);
  });
  return info.dstAccelerationStructure;
}

}  // namespace sheen::run::vulkan

#undef DEVICE_FUNCTION
