// Builds a pipeline's acceleration structures on the device.
#pragma once

#include "run/vulkan/gpu.h"

namespace sheen::run::vulkan {

class SceneBuilder {
 public:
  // The device must have VK_KHR_acceleration_structure.
  SceneBuilder(Gpu& gpu, std::span<const Model> models);

  VkAccelerationStructureKHR build(std::span<const Instance> instances);

 private:
  struct Parts {
    std::vector<VkAccelerationStructureGeometryKHR> geometries;
    std::vector<uint32_t> counts;
  };

  VkDeviceAddress upload(std::span<const uint8_t> bytes);
  void add_geometry(const Geometry& geometry, Parts& parts);
  VkAccelerationStructureKHR build(VkAccelerationStructureTypeKHR type, const Parts& parts);

  Gpu& gpu_;
  std::vector<VkDeviceAddress> models_;
};

}  // namespace sheen::run::vulkan
