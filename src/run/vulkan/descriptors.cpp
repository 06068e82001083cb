#include "run/vulkan/descriptors.h"

#include "base/numbers.h"

namespace sheen::run::vulkan {
namespace {

// What every device that has mutable descriptors lets them be.
constexpr VkDescriptorType kHeapTypes[] = {
    VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,        VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,  VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};

}  // namespace

Descriptors::Descriptors(Gpu& gpu, Storage& storage, const Pipeline& pipeline, std::span<const Binding> bindings)
    : gpu_(gpu), storage_(storage), pipeline_(pipeline), push_constants_(pipeline.push_constants) {
  std::vector<VkDescriptorSetLayout> layouts;
  for (const Binding& binding : bindings) {
    const uint32_t set = binding.slot.space;
    gpu_.require(set < gpu_.limits().maxBoundDescriptorSets, binding.descriptors[0].resource->loc,
                 format("descriptor set {}", set));
    while (layouts.size() <= set) layouts.push_back(make_set_layout(bindings, count_of(layouts)));
  }
  // All that the device has, so that a shader that declares more than the file gives reads zeros.
  const VkPushConstantRange range{VK_SHADER_STAGE_ALL, 0, gpu_.limits().maxPushConstantsSize};
  gpu_.require(push_constants_.size() <= range.size, {}, format("{} bytes of push constants", push_constants_.size()));
  push_constants_.resize(range.size);
  layout_ = gpu_.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                      VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0,
                                                 count_of(layouts), layouts.data(), 1, &range});
  if (layouts.empty()) return;
  allocate_sets(bindings, layouts);
  for (const Binding& binding : bindings) {
    for (const Descriptor& descriptor : binding.descriptors) write(binding.slot, descriptor);
  }
}

void Descriptors::bind(VkCommandBuffer commands, VkPipelineBindPoint point) const {
  if (!sets_.empty()) vkCmdBindDescriptorSets(commands, point, layout_, 0, count_of(sets_), sets_.data(), 0, nullptr);
  vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_ALL, 0, count_of(push_constants_), push_constants_.data());
}

VkDescriptorSetLayout Descriptors::make_set_layout(std::span<const Binding> bindings, uint32_t set) {
  constexpr uint32_t kLastBinding = 65535;  // Drivers keep tables by binding number.
  std::vector<VkDescriptorSetLayoutBinding> entries;
  std::vector<VkDescriptorBindingFlags> flags;
  std::vector<VkMutableDescriptorTypeListEXT> type_lists;
  bool has_mutable = false;
  for (const Binding& binding : bindings) {
    if (binding.slot.space != set) continue;
    const SourceLoc loc = binding.descriptors[0].resource->loc;
    const bool is_mutable = binding.type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
    gpu_.require(binding.slot.index <= kLastBinding, loc, format("binding {}", binding.slot.index));
    gpu_.require(!binding.is_heap || gpu_.features().core12.descriptorBindingPartiallyBound, loc, "descriptor heaps");
    gpu_.require(!is_mutable || gpu_.features().has_extension("VK_EXT_mutable_descriptor_type"), loc,
                 "a heap with several kinds of resource");
    has_mutable |= is_mutable;
    entries.push_back({binding.slot.index, binding.type, binding.count, VK_SHADER_STAGE_ALL});
    flags.push_back(binding.is_heap ? VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT : 0);
    type_lists.push_back({is_mutable ? count_of(kHeapTypes) : 0, kHeapTypes});
  }
  const VkMutableDescriptorTypeCreateInfoEXT types{VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, nullptr,
                                                   count_of(type_lists), type_lists.data()};
  const VkDescriptorSetLayoutBindingFlagsCreateInfo flag_info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, has_mutable ? &types : nullptr,
      count_of(flags), flags.data()};
  return gpu_.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                   VkDescriptorSetLayoutCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flag_info, 0,
                                                   count_of(entries), entries.data()});
}

void Descriptors::allocate_sets(std::span<const Binding> bindings, const std::vector<VkDescriptorSetLayout>& layouts) {
  std::vector<VkDescriptorPoolSize> sizes;
  for (const Binding& binding : bindings) sizes.push_back({binding.type, binding.count});
  const VkDescriptorPoolCreateInfo pool{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, count_of(layouts), count_of(sizes), sizes.data()};
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                         gpu_.make(vkCreateDescriptorPool, vkDestroyDescriptorPool, pool),
                                         count_of(layouts), layouts.data()};
  sets_.resize(layouts.size());
  gpu_.check(vkAllocateDescriptorSets(gpu_.device(), &info, sets_.data()), "make descriptor sets");
}

void Descriptors::write(Slot slot, const Descriptor& descriptor) {
  VkDescriptorImageInfo image{};
  VkDescriptorBufferInfo buffer{};
  VkBufferView texels = VK_NULL_HANDLE;
  VkAccelerationStructureKHR structure = VK_NULL_HANDLE;
  const Resource& resource = *descriptor.resource;
  if (resource.scene) {
    structure = scene(descriptor);
  } else if (descriptor.sampler || resource.view.is_texture()) {
    image = image_info(descriptor);
  } else if (resource.view.holds_texels()) {
    texels = storage_.texels(resource, descriptor.element);
  } else {
    buffer = buffer_info(descriptor);
  }
  const VkWriteDescriptorSetAccelerationStructureKHR structures{
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1, &structure};
  const VkWriteDescriptorSet info{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .pNext = resource.scene ? &structures : nullptr,
                                  .dstSet = sets_[slot.space],
                                  .dstBinding = slot.index,
                                  .dstArrayElement = descriptor.index,
                                  .descriptorCount = 1,
                                  .descriptorType = descriptor.type,
                                  .pImageInfo = &image,
                                  .pBufferInfo = &buffer,
                                  .pTexelBufferView = &texels};
  vkUpdateDescriptorSets(gpu_.device(), 1, &info, 0, nullptr);
}

VkDescriptorBufferInfo Descriptors::buffer_info(const Descriptor& descriptor) {
  constexpr size_t kRow = 16;
  Buffer& buffer = *descriptor.resource->buffer;
  const Memory& memory =
      descriptor.is_counter ? storage_.counter(buffer, descriptor.element) : storage_.bytes(buffer, descriptor.element);
  const bool is_constant = descriptor.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  // A range cannot be empty, and constants are read a row at a time.
  const size_t range = std::max<size_t>(is_constant ? round_up(memory.size, kRow) : memory.size, 1);
  gpu_.require(range <= (is_constant ? gpu_.limits().maxUniformBufferRange : gpu_.limits().maxStorageBufferRange),
               buffer.loc, format("a {} of {} bytes", descriptor.resource->view.name, memory.size));
  return {memory.buffer, 0, range};
}

VkDescriptorImageInfo Descriptors::image_info(const Descriptor& descriptor) {
  const Resource& resource = *descriptor.resource;
  VkDescriptorImageInfo info{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  if (descriptor.sampler) info.sampler = storage_.sampler(*descriptor.sampler);
  if (!resource.buffer) return info;
  VkImageUsageFlags usage = 0;
  for (const Resource& other : pipeline_.resources) {
    if (other.buffer != resource.buffer) continue;
    usage |= other.view.is_writable ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
  }
  info.imageView = storage_.image(*resource.buffer, descriptor.element, resource.view.kind, usage).view;
  return info;
}

VkAccelerationStructureKHR Descriptors::scene(const Descriptor& descriptor) {
  const Resource& resource = *descriptor.resource;
  gpu_.require(gpu_.features().has_extension("VK_KHR_acceleration_structure") && !resource.heap_index, resource.loc,
               resource.heap_index ? "acceleration structures in a heap" : "acceleration structures");
  if (!scenes_) scenes_.emplace(gpu_, pipeline_.models);
  return scenes_->build(resource.scene->elements[descriptor.element]);
}

}  // namespace sheen::run::vulkan
