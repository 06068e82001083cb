// Descriptor sets and push constants, filled in.
#pragma once

#include "run/vulkan/bindings.h"
#include "run/vulkan/scenes.h"
#include "run/vulkan/storage.h"

namespace sheen::run::vulkan {

class Descriptors {
 public:
  Descriptors(Gpu& gpu, Storage& storage, const Pipeline& pipeline, std::span<const Binding> bindings);

  VkPipelineLayout layout() const { return layout_; }
  void bind(VkCommandBuffer commands, VkPipelineBindPoint point) const;

 private:
  VkDescriptorSetLayout make_set_layout(std::span<const Binding> bindings, uint32_t set);
  void allocate_sets(std::span<const Binding> bindings, const std::vector<VkDescriptorSetLayout>& layouts);
  void write(Slot slot, const Descriptor& descriptor);
  VkDescriptorBufferInfo buffer_info(const Descriptor& descriptor);
  VkDescriptorImageInfo image_info(const Descriptor& descriptor);
  VkAccelerationStructureKHR scene(const Descriptor& descriptor);

  Gpu& gpu_;
  Storage& storage_;
  const Pipeline& pipeline_;
  std::optional<SceneBuilder> scenes_;
  Bytes push_constants_;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  std::vector<VkDescriptorSet> sets_;
};

}  // namespace sheen::run::vulkan
