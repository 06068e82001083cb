// What a device offers, and whether that is enough for a shader.
#pragma once

#include <list>

#include "run/vulkan/module.h"

namespace sheen::run::vulkan {

// Every feature and extension that a shader may need and that the device has. All of them get enabled.
class Features {
 public:
  explicit Features(VkPhysicalDevice device);
  Features(const Features&) = delete;

  bool has_extension(std::string_view name) const;
  // The name of something that the module needs and the device lacks, or nothing.
  std::string_view missing_for(const Module& module) const;

  VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};  // The head of the chain.
  VkPhysicalDeviceVulkan11Features core11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features core12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features core13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceVulkan11Properties properties11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan13Properties properties13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  std::vector<const char*> extensions;

 private:
  // Stands for any extension's feature structure.
  struct Switches {
    uint32_t type;
    void* next;
    VkBool32 values[32];
  };
  std::list<Switches> switches_;
};

}  // namespace sheen::run::vulkan
