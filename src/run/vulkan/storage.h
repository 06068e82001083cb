// The device's copies of a pipeline's buffers, textures and samplers. Each is made when first asked for.
#pragma once

#include <map>

#include "run/vulkan/gpu.h"

namespace sheen::run::vulkan {

// Images stay in the general layout.
struct Image {
  VkImage image = VK_NULL_HANDLE;
  VkImageView view = VK_NULL_HANDLE;
  VkFormat format = VK_FORMAT_UNDEFINED;
  Memory staging;
};

// Undefined if Vulkan has none.
VkFormat format_of(const Format& format, uint32_t channels);
VkImageViewType view_type_of(ir::ResourceKind kind);

class Storage {
 public:
  explicit Storage(Gpu& gpu) : gpu_(gpu) {}

  const Memory& bytes(Buffer& buffer, uint32_t element);
  const Memory& counter(Buffer& buffer, uint32_t element);
  VkBufferView texels(const Resource& resource, uint32_t element);
  // It allows `usage`, which must be all that the pipeline does with it as that kind.
  const Image& image(Buffer& buffer, uint32_t element, ir::ResourceKind kind, VkImageUsageFlags usage);
  VkSampler sampler(const Sampler& sampler);

  // Copies to the pipeline's buffer whichever of its copies a shader can have written.
  void read_back(Buffer& buffer, bool is_image);

 private:
  using Key = std::pair<Buffer*, uint32_t>;

  Image make_image(const Buffer& buffer, uint32_t element, ir::ResourceKind kind, VkImageUsageFlags usage);

  Gpu& gpu_;
  std::map<Key, Memory> bytes_;
  std::map<Key, Memory> counters_;
  std::map<std::pair<Key, ir::ResourceKind>, Image> images_;
};

}  // namespace sheen::run::vulkan
