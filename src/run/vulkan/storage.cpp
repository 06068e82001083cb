#include "run/vulkan/storage.h"

namespace sheen::run::vulkan {
namespace {

struct FormatRow {
  Number number;
  uint32_t size;
  VkFormat by_channels[4];
};

#define FORMATS(n, kind)                                                                         \
  {                                                                                              \
    VK_FORMAT_R##n##_##kind, VK_FORMAT_R##n##G##n##_##kind, VK_FORMAT_R##n##G##n##B##n##_##kind, \
        VK_FORMAT_R##n##G##n##B##n##A##n##_##kind                                                \
  }
constexpr FormatRow kFormatRows[] = {
    {Number::Unsigned, 1, FORMATS(8, UINT)},  {Number::Unsigned, 2, FORMATS(16, UINT)},
    {Number::Unsigned, 4, FORMATS(32, UINT)}, {Number::Unsigned, 8, FORMATS(64, UINT)},
    {Number::Signed, 1, FORMATS(8, SINT)},    {Number::Signed, 2, FORMATS(16, SINT)},
    {Number::Signed, 4, FORMATS(32, SINT)},   {Number::Signed, 8, FORMATS(64, SINT)},
    {Number::Float, 2, FORMATS(16, SFLOAT)},  {Number::Float, 4, FORMATS(32, SFLOAT)},
    {Number::Float, 8, FORMATS(64, SFLOAT)},  {Number::Unorm, 1, FORMATS(8, UNORM)},
    {Number::Unorm, 2, FORMATS(16, UNORM)},   {Number::Srgb, 1, FORMATS(8, SRGB)},
};
#undef FORMATS

// By Address.
constexpr VkSamplerAddressMode kAddressModes[] = {
    VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
    VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_REPEAT,
    VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};

VkImageAspectFlags aspect_of(const Buffer& buffer) {
  return buffer.format == kDepth32 ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

std::vector<VkBufferImageCopy> mip_copies(const Buffer& buffer) {
  std::vector<VkBufferImageCopy> copies;
  VkDeviceSize offset = 0;
  for (uint32_t level = 0; level < buffer.extent->mips; ++level) {
    const Extent mip = buffer.extent->mip(level);
    copies.push_back({.bufferOffset = offset,
                      .imageSubresource = {aspect_of(buffer), level, 0, mip.layers},
                      .imageExtent = {mip.width, mip.height, mip.depth}});
    offset += mip.texel_count() * buffer.texel_size();
  }
  return copies;
}

std::string texels_text(const Buffer& buffer) {
  return format("{} channel(s) of {}", buffer.channels, buffer.format.name);
}

}  // namespace

VkFormat format_of(const Format& format, uint32_t channels) {
  const Number number = format.number == Number::Hex ? Number::Unsigned : format.number;
  for (const FormatRow& row : kFormatRows) {
    if (row.number == number && row.size == format.size) return row.by_channels[channels - 1];
  }
  return VK_FORMAT_UNDEFINED;
}

VkImageViewType view_type_of(ir::ResourceKind kind) {
  const ir::ResourceKindInfo& shape = ir::info(kind);
  if (shape.is_cube) return shape.is_arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
  if (shape.dimensions == 1) return shape.is_arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
  if (shape.dimensions == 2) return shape.is_arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
  return VK_IMAGE_VIEW_TYPE_3D;
}

const Memory& Storage::bytes(Buffer& buffer, uint32_t element) {
  constexpr VkBufferUsageFlags kUsage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                                        VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
  Memory& memory = bytes_[{&buffer, element}];
  if (!memory.buffer) memory = gpu_.make_buffer(buffer.elements[element], kUsage);
  return memory;
}

const Memory& Storage::counter(Buffer& buffer, uint32_t element) {
  Memory& memory = counters_[{&buffer, element}];
  if (!memory.buffer) {
    memory = gpu_.make_buffer(bytes_of(std::vector{buffer.counters[element]}), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
  }
  return memory;
}

VkBufferView Storage::texels(const Resource& resource, uint32_t element) {
  Buffer& buffer = *resource.buffer;
  const VkFormat format = format_of(buffer.format, buffer.channels);
  VkFormatProperties properties;
  vkGetPhysicalDeviceFormatProperties(gpu_.physical(), format, &properties);
  const VkFormatFeatureFlags feature = resource.view.is_writable ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                                                                 : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
  const size_t count = buffer.size() / buffer.texel_size();
  gpu_.require((properties.bufferFeatures & feature) != 0, buffer.loc,
               sheen::format("a {} with {}", resource.view.name, texels_text(buffer)));
  gpu_.require(count != 0 && count <= gpu_.limits().maxTexelBufferElements, buffer.loc,
               sheen::format("a {} of {} elements", resource.view.name, count));
  return gpu_.make(vkCreateBufferView, vkDestroyBufferView,
                   VkBufferViewCreateInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                          .buffer = bytes(buffer, element).buffer,
                                          .format = format,
                                          .range = count * buffer.texel_size()});
}

const Image& Storage::image(Buffer& buffer, uint32_t element, ir::ResourceKind kind, VkImageUsageFlags usage) {
  Image& image = images_[{{&buffer, element}, kind}];
  if (!image.image) image = make_image(buffer, element, kind, usage);
  return image;
}

Image Storage::make_image(const Buffer& buffer, uint32_t element, ir::ResourceKind kind, VkImageUsageFlags usage) {
  const Extent& extent = *buffer.extent;
  const ir::ResourceKindInfo& shape = ir::info(kind);
  const bool is_depth = buffer.format == kDepth32;
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = shape.is_cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
      .imageType = shape.is_cube ? VK_IMAGE_TYPE_2D : static_cast<VkImageType>(shape.dimensions - 1),
      .format = is_depth ? VK_FORMAT_D32_SFLOAT : format_of(buffer.format, buffer.channels),
      .extent = {extent.width, extent.height, extent.depth},
      .mipLevels = extent.mips,
      .arrayLayers = extent.layers,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VkImageFormatProperties most{};
  const VkResult support = vkGetPhysicalDeviceImageFormatProperties(gpu_.physical(), info.format, info.imageType,
                                                                    info.tiling, info.usage, info.flags, &most);
  gpu_.require(support == VK_SUCCESS && (!is_depth || buffer.channels == 1), buffer.loc,
               format("this use of a texture with {}", texels_text(buffer)));
  gpu_.require(extent.width <= most.maxExtent.width && extent.height <= most.maxExtent.height &&
                   extent.depth <= most.maxExtent.depth && extent.layers <= most.maxArrayLayers,
               buffer.loc, "so large a texture");

  Image image{.image = gpu_.make(vkCreateImage, vkDestroyImage, info), .format = info.format};
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(gpu_.device(), image.image, &needs);
  gpu_.check(vkBindImageMemory(gpu_.device(), image.image, gpu_.allocate(needs, false), 0), "bind memory");
  const VkImageSubresourceRange whole{aspect_of(buffer), 0, extent.mips, 0, extent.layers};
  image.view = gpu_.make(vkCreateImageView, vkDestroyImageView,
                         VkImageViewCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                               .image = image.image,
                                               .viewType = view_type_of(kind),
                                               .format = info.format,
                                               .subresourceRange = whole});

  image.staging =
      gpu_.make_buffer(buffer.elements[element], VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  gpu_.submit([&](VkCommandBuffer commands) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .image = image.image,
                                       .subresourceRange = whole};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0,
                         nullptr, 1, &barrier);
    const std::vector<VkBufferImageCopy> copies = mip_copies(buffer);
    vkCmdCopyBufferToImage(commands, image.staging.buffer, image.image, VK_IMAGE_LAYOUT_GENERAL, count_of(copies),
                           copies.data());
  });
  return image;
}

VkSampler Storage::sampler(const Sampler& sampler) {
  const kernel::library::Sampler& state = sampler.state;
  const auto address = [&](size_t axis) { return kAddressModes[static_cast<size_t>(state.address[axis])]; };
  // Filters and comparisons have Vulkan's numbers.
  return gpu_.make(vkCreateSampler, vkDestroySampler,
                   VkSamplerCreateInfo{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                       .magFilter = static_cast<VkFilter>(state.mag_filter),
                                       .minFilter = static_cast<VkFilter>(state.min_filter),
                                       .mipmapMode = static_cast<VkSamplerMipmapMode>(state.mip_filter),
                                       .addressModeU = address(0),
                                       .addressModeV = address(1),
                                       .addressModeW = address(2),
                                       .mipLodBias = state.lod_bias,
                                       .compareEnable = state.comparison != Comparison::Never,
                                       .compareOp = static_cast<VkCompareOp>(state.comparison),
                                       .minLod = state.min_lod,
                                       .maxLod = state.max_lod});
}

void Storage::read_back(Buffer& buffer, bool is_image) {
  const auto copy = [&](const Memory& memory, uint32_t element) {
    std::copy_n(memory.bytes, memory.size, buffer.elements[element].begin());
  };
  for (const auto& [key, memory] : bytes_) {
    if (key.first == &buffer && !is_image) copy(memory, key.second);
  }
  for (const auto& [key, memory] : counters_) {
    if (key.first == &buffer) std::memcpy(&buffer.counters[key.second], memory.bytes, memory.size);
  }
  for (const auto& entry : images_) {
    const Key& key = entry.first.first;
    const Image& image = entry.second;
    if (key.first != &buffer || !is_image) continue;
    gpu_.submit([&](VkCommandBuffer commands) {
      const std::vector<VkBufferImageCopy> copies = mip_copies(buffer);
      vkCmdCopyImageToBuffer(commands, image.image, VK_IMAGE_LAYOUT_GENERAL, image.staging.buffer, count_of(copies),
                             copies.data());
    });
    copy(image.staging, key.second);
  }
}

}  // namespace sheen::run::vulkan
