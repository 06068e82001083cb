#include "run/vulkan/gpu.h"

namespace sheen::run::vulkan {
namespace {

constexpr size_t kBufferPadding = 16;
constexpr VkPhysicalDeviceType kBestFirst[] = {
    VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU,
    VK_PHYSICAL_DEVICE_TYPE_CPU, VK_PHYSICAL_DEVICE_TYPE_OTHER};

std::string result_text(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of memory";
    case VK_ERROR_DEVICE_LOST: return "the device was lost";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no driver is installed (mesa-vulkan-drivers has one that needs no GPU)";
    default: return format("VkResult {}", static_cast<int>(result));
  }
}

// One that both draws and dispatches.
std::optional<uint32_t> find_family(VkPhysicalDevice device) {
  constexpr VkQueueFlags kBoth = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  for (uint32_t i = 0; i < count; ++i) {
    if ((families[i].queueFlags & kBoth) == kBoth) return i;
  }
  return {};
}

}  // namespace

Gpu::Teardown::~Teardown() {
  for (; !steps.empty(); steps.pop_back()) steps.back()();
}

Gpu::Gpu(const DeviceOptions& options, Diagnostics& diagnostics) : options_(options), diagnostics_(diagnostics) {
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "sheen", .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  check(vkCreateInstance(&info, nullptr, &instance), "start");
  owned_.steps.emplace_back([instance] { vkDestroyInstance(instance, nullptr); });
  choose_device(instance);
  open_device();
}

void Gpu::choose_device(VkInstance instance) {
  uint32_t count = 0;
  vkEnumeratePhysicalDevices(instance, &count, nullptr);
  std::vector<VkPhysicalDevice> devices(count);
  vkEnumeratePhysicalDevices(instance, &count, devices.data());
  for (const VkPhysicalDeviceType type : kBestFirst) {
    for (VkPhysicalDevice device : devices) {
      VkPhysicalDeviceProperties properties;
      vkGetPhysicalDeviceProperties(device, &properties);
      const std::optional<uint32_t> family = find_family(device);
      if (properties.deviceType != type || properties.apiVersion < VK_API_VERSION_1_3 || !family) continue;
      physical_ = device;
      family_ = *family;
      return;
    }
  }
  diagnostics_.fatal({}, "no device has Vulkan 1.3 (mesa-vulkan-drivers has one that needs no GPU)");
}

void Gpu::open_device() {
  const Features& features = features_.emplace(physical_);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family_,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features.core,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = count_of(features.extensions),
                                .ppEnabledExtensionNames = features.extensions.data()};
  check(vkCreateDevice(physical_, &info, nullptr, &device_), "open the device");
  owned_.steps.emplace_back([device = device_] { vkDestroyDevice(device, nullptr); });
  vkGetDeviceQueue(device_, family_, 0, &queue_);

  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family_};
  const VkCommandBufferAllocateInfo commands{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = make(vkCreateCommandPool, vkDestroyCommandPool, pool),
                                             .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(device_, &commands, &commands_), "make a command buffer");
  fence_ = make(vkCreateFence, vkDestroyFence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
}

void Gpu::check(VkResult result, std::string_view action) const {
  if (result != VK_SUCCESS) diagnostics_.fatal({}, "Vulkan cannot {}: {}", action, result_text(result));
}

void Gpu::require(bool has, SourceLoc loc, std::string_view what) const {
  if (has) return;
  diagnostics_.error(loc, "the Vulkan device does not support {}", what);
  diagnostics_.note({}, "it is {}; the variable VK_DRIVER_FILES chooses another", &features_->properties.deviceName[0]);
  throw CompileAborted{};
}

VkDeviceMemory Gpu::allocate(const VkMemoryRequirements& needs, bool is_mapped) {
  const VkMemoryPropertyFlags wanted = is_mapped
                                           ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                                           : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical_, &memory);
  uint32_t type = 0;
  while (type < memory.memoryTypeCount &&
         ((needs.memoryTypeBits >> type & 1) == 0 || (memory.memoryTypes[type].propertyFlags & wanted) != wanted)) {
    ++type;
  }
  require(type < memory.memoryTypeCount, {}, "the kind of memory that is needed");
  const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  return make(vkAllocateMemory, vkFreeMemory,
              VkMemoryAllocateInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type});
}

Memory Gpu::make_buffer(std::span<const uint8_t> bytes, VkBufferUsageFlags usage, size_t size) {
  Memory memory{.size = std::max(size, bytes.size())};
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = memory.size + kBufferPadding,
                                .usage = usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  memory.buffer = make(vkCreateBuffer, vkDestroyBuffer, info);
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_, memory.buffer, &needs);
  VkDeviceMemory allocation = allocate(needs, true);
  check(vkBindBufferMemory(device_, memory.buffer, allocation, 0), "bind memory");
  void* mapped = nullptr;
  check(vkMapMemory(device_, allocation, 0, VK_WHOLE_SIZE, 0, &mapped), "map memory");
  memory.bytes = static_cast<uint8_t*>(mapped);
  std::fill(std::ranges::copy(bytes, memory.bytes).out, memory.bytes + info.size, 0);
  const VkBufferDeviceAddressInfo address{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, memory.buffer};
  memory.address = vkGetBufferDeviceAddress(device_, &address);
  return memory;
}

void Gpu::submit(const std::function<void(VkCommandBuffer)>& record, bool is_timed) {
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands_, &begin), "record commands");
  record(commands_);
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0,
                       nullptr);
  check(vkEndCommandBuffer(commands_), "record commands");

  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  check(vkResetFences(device_, 1, &fence_), "reset a fence");
  check(vkQueueSubmit(queue_, 1, &info, fence_), "submit commands");
  const uint64_t nanoseconds = is_timed ? std::chrono::nanoseconds(options_.timeout).count() : UINT64_MAX;
  const VkResult result = vkWaitForFences(device_, 1, &fence_, VK_TRUE, nanoseconds);
  if (result == VK_TIMEOUT) {
    owned_.steps.clear();  // Vulkan cannot stop a shader, nor destroy what one is using.
    report_timeout(options_, diagnostics_);
  }
  check(result, "finish");
}

}  // namespace sheen::run::vulkan
