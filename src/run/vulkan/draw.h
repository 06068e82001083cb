// The fixed stages of a draw: vertices in, pixels and depth out.
#pragma once

#include "run/vulkan/storage.h"

namespace sheen::run::vulkan {

class DrawPass {
 public:
  DrawPass(Gpu& gpu, Storage& storage, const Draw& draw);

  VkPipeline make_pipeline(const Module& vertex_shader, std::span<const VkPipelineShaderStageCreateInfo> stages,
                           VkPipelineLayout layout) const;
  // The pipeline and its descriptors are bound already.
  void record(VkCommandBuffer commands) const;

 private:
  std::vector<VkVertexInputAttributeDescription> match_attributes(const Module& vertex_shader) const;

  Gpu& gpu_;
  const Draw& draw_;
  Buffer own_depth_;  // For a draw that names no DepthTarget.
  VkRect2D area_;
  Image color_;
  Image depth_;
  VkBuffer vertices_ = VK_NULL_HANDLE;
};

}  // namespace sheen::run::vulkan
