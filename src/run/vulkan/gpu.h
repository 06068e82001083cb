// A Vulkan device with one queue, which owns everything that is made on it. Every error is fatal.
#pragma once

#include <functional>

#include "run/vulkan/features.h"

namespace sheen::run::vulkan {

// A buffer that the host sees as the device does.
struct Memory {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceAddress address = 0;
  uint8_t* bytes = nullptr;
  size_t size = 0;
};

class Gpu {
 public:
  // Takes the most capable kind of device that has Vulkan 1.3.
  Gpu(const DeviceOptions& options, Diagnostics& diagnostics);

  VkPhysicalDevice physical() const { return physical_; }
  VkDevice device() const { return device_; }
  const Features& features() const { return *features_; }
  const VkPhysicalDeviceLimits& limits() const { return features_->properties.limits; }
  Diagnostics& diagnostics() const { return diagnostics_; }

  void check(VkResult result, std::string_view action) const;
  // Says that the device lacks `what`, unless it `has` it.
  void require(bool has, SourceLoc loc, std::string_view what) const;

  template <class Handle>
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  template <class Handle>
  Handle own(Handle handle, Destroy<Handle> destroy) {
    owned_.steps.emplace_back([device = device_, handle, destroy] { destroy(device, handle, nullptr); });
    return handle;
  }
  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), Destroy<Handle> destroy,
              const Info& info) {
    Handle handle{};
    check(create(device_, &info, nullptr, &handle), "make an object");
    return own(handle, destroy);
  }

  VkDeviceMemory allocate(const VkMemoryRequirements& needs, bool is_mapped);
  // The bytes are followed by zeros, up to `size` and a little beyond.
  Memory make_buffer(std::span<const uint8_t> bytes, VkBufferUsageFlags usage, size_t size = 0);

  // Runs what `record` records, and waits for it. Earlier work's writes are visible to it, and its own to the host.
  // With `is_timed`, the options' timeout applies.
  void submit(const std::function<void(VkCommandBuffer)>& record, bool is_timed = false);

 private:
  // Takes its steps last first, even if the constructor fails.
  struct Teardown {
    ~Teardown();
    std::vector<std::function<void()>> steps;
  };

  void choose_device(VkInstance instance);
  void open_device();

  DeviceOptions options_;
  Diagnostics& diagnostics_;
  Teardown owned_;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  std::optional<Features> features_;
  uint32_t family_ = 0;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
};

template <class Item>
std::span<const uint8_t> bytes_of(const std::vector<Item>& items) {
  return {reinterpret_cast<const uint8_t*>(items.data()), items.size() * sizeof(Item)};
}

// As Vulkan wants it.
template <class List>
uint32_t count_of(const List& list) {
  return static_cast<uint32_t>(std::size(list));
}

}  // namespace sheen::run::vulkan
