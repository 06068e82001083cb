// Matches the shaders' variables with the pipeline's resources. No device is needed.
#pragma once

#include "run/vulkan/module.h"

namespace sheen::run::vulkan {

struct Descriptor {
  uint32_t index = 0;  // In its binding.
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const Resource* resource = nullptr;
  uint32_t element = 0;
  bool is_counter = false;
  const Sampler* sampler = nullptr;
};

struct Binding {
  Slot slot;
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;  // Mutable, for a heap of several types.
  uint32_t count = 0;
  bool is_heap = false;                 // It alone may have gaps.
  std::vector<Descriptor> descriptors;  // At least one.
};

// Errors are fatal.
std::vector<Binding> match_bindings(std::span<const Module> modules, const Pipeline& pipeline,
                                    Diagnostics& diagnostics);

}  // namespace sheen::run::vulkan
