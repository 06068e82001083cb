#include "run/vulkan/gpu.h"
#include "run/vulkan/module.h"
#include "tests/generate/routes/executors.h"

namespace sheen::generate {
namespace {

constexpr size_t kLargestBuffer = 16384;

}  // namespace

struct Vulkan::State {
  State() : gpu({.timeout = std::chrono::minutes(1)}, diagnostics) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorPoolSize> sizes;
    for (uint32_t i = 0; i < kBufferCount; ++i) {
      const auto type =
          i < kConstantBufferCount ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
      bindings.push_back({i, type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
      sizes.push_back({type, 1});
    }
    VkDescriptorSetLayout set_layout =
        gpu.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                 {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, kBufferCount, bindings.data()});
    layout = gpu.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                      {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout});
    VkDescriptorPool pool =
        gpu.make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                 {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, kBufferCount, sizes.data()});
    const VkDescriptorSetAllocateInfo wanted{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                             &set_layout};
    gpu.check(vkAllocateDescriptorSets(gpu.device(), &wanted, &set), "make a descriptor set");
    for (const VkDescriptorSetLayoutBinding& binding : bindings) {
      memory.push_back(
          gpu.make_buffer({}, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, kLargestBuffer));
      const VkDescriptorBufferInfo whole{memory.back().buffer, 0, kLargestBuffer};
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = set,
                                       .dstBinding = binding.binding,
                                       .descriptorCount = 1,
                                       .descriptorType = binding.descriptorType,
                                       .pBufferInfo = &whole};
      vkUpdateDescriptorSets(gpu.device(), 1, &write, 0, nullptr);
    }
  }

  void dispatch(const std::vector<uint32_t>& words) {
    const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        words.size() * sizeof(uint32_t), words.data()};
    VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                               .pName = "main"},
                                     .layout = layout};
    gpu.check(vkCreateShaderModule(gpu.device(), &code, nullptr, &info.stage.module), "take the shader");
    VkPipeline pipeline = VK_NULL_HANDLE;
    gpu.check(vkCreateComputePipelines(gpu.device(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
              "compile the shader");
    const auto record = [&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
      vkCmdDispatch(commands, 1, 1, 1);
    };
    gpu.submit(record, /*is_timed=*/true);
    vkDestroyPipeline(gpu.device(), pipeline, nullptr);
    vkDestroyShaderModule(gpu.device(), info.stage.module, nullptr);
  }

  Diagnostics diagnostics;
  run::vulkan::Gpu gpu;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkDescriptorSet set = VK_NULL_HANDLE;
  std::vector<run::vulkan::Memory> memory;
};

Vulkan::Vulkan() {
  try {
    state_ = std::make_unique<State>();
  } catch (const CompileAborted&) {
    throw Fault("cannot open a device with Vulkan 1.3");
  }
}

Vulkan::~Vulkan() = default;

uint32_t Vulkan::wave_size() const { return state_->gpu.features().properties11.subgroupSize; }

void Vulkan::run(std::string_view module, Buffers& buffers) {
  std::vector<uint32_t> words(module.size() / sizeof(uint32_t));
  module.copy(reinterpret_cast<char*>(words.data()), module.size());
  if (const std::string problem = run::vulkan::problem_in(words); !problem.empty())
    throw Fault("invalid SPIR-V: " + problem);
  for (uint32_t i = 0; i < kBufferCount; ++i) {
    if (buffers[i].bytes.size() > kLargestBuffer) throw Fault(buffers[i].name + " is too large");
    std::ranges::copy(buffers[i].bytes, state_->memory[i].bytes);
  }
  try {
    state_->dispatch(words);
  } catch (const CompileAborted&) {
    throw Fault(state_->diagnostics.list().back().message);
  }
  for (uint32_t i = 0; i < kBufferCount; ++i) {
    std::copy_n(state_->memory[i].bytes, buffers[i].bytes.size(), buffers[i].bytes.begin());
  }
}

}  // namespace sheen::generate
