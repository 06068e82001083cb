// The Vulkan device, from shaders to results.
#include <unistd.h>

#include <bit>
#include <csignal>

#include "run/command.h"
#include "run/vulkan/descriptors.h"
#include "run/vulkan/draw.h"

namespace sheen::run {
namespace vulkan {
namespace {

// A software driver runs shaders in this process, where one with undefined behaviour can fault.
class FaultReport {
 public:
  FaultReport() : previous_(std::signal(SIGSEGV, report)) {}
  FaultReport(const FaultReport&) = delete;
  ~FaultReport() { std::signal(SIGSEGV, previous_); }

 private:
  static void report(int /*signal*/) {
    constexpr std::string_view kMessage =
        "error: the Vulkan driver crashed; the shader may do something undefined, such as read a hit that a ray query "
        "does not have\n";
    [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, kMessage.data(), kMessage.size());
    ::_exit(static_cast<int>(Verdict::CannotRun));
  }

  void (*previous_)(int);
};

// A stage's description, and what that points to.
class ShaderStage {
 public:
  ShaderStage(Gpu& gpu, const Module& module, const Stage& stage, uint32_t wave_size) {
    const std::string_view missing = gpu.features().missing_for(module);
    gpu.require(missing.empty(), stage.loc, format("{}, which this shader needs", missing));
    for (const Constant& constant : stage.specializations) {
      entries_.push_back({constant.id, count_of(values_), constant.value.size()});
      values_.insert(values_.end(), constant.value.begin(), constant.value.end());
    }
    specialization_ = {count_of(entries_), entries_.data(), values_.size(), values_.data()};
    const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        bytes_of(module.words).size(), module.words.data()};
    info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = module.stage,
            .module = gpu.make(vkCreateShaderModule, vkDestroyShaderModule, code),
            .pName = module.entry_point.c_str(),
            .pSpecializationInfo = &specialization_};
    if (wave_size != 0) require_wave_size(gpu, wave_size);
  }
  ShaderStage(const ShaderStage&) = delete;

  VkPipelineShaderStageCreateInfo info;

 private:
  void require_wave_size(const Gpu& gpu, uint32_t size) {
    const VkPhysicalDeviceVulkan13Properties& sizes = gpu.features().properties13;
    const bool can_choose = (sizes.requiredSubgroupSizeStages & info.stage) != 0;
    const uint32_t least = can_choose ? sizes.minSubgroupSize : gpu.features().properties11.subgroupSize;
    const uint32_t most = can_choose ? sizes.maxSubgroupSize : least;
    gpu.require(std::has_single_bit(size) && size >= least && size <= most, {},
                format("waves of {} lanes, only of {}", size,
                       least == most ? format("{}", least) : format("{} to {}", least, most)));
    wave_size_.requiredSubgroupSize = size;
    if (can_choose) info.pNext = &wave_size_;
  }

  std::vector<VkSpecializationMapEntry> entries_;
  Bytes values_;
  VkSpecializationInfo specialization_;
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave_size_{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO};
};

class VulkanJob final : public Job {
 public:
  VulkanJob(Pipeline& pipeline, std::span<const Module> modules, std::span<const Binding> bindings,
            const DeviceOptions& options, Diagnostics& diagnostics)
      : pipeline_(pipeline), gpu_(options, diagnostics), storage_(gpu_) {
    std::list<ShaderStage> stages;
    std::vector<VkPipelineShaderStageCreateInfo> infos;
    for (size_t i = 0; i < modules.size(); ++i) {
      infos.push_back(stages.emplace_back(gpu_, modules[i], pipeline.stages[i], options.wave_size).info);
    }
    VkPipelineLayout layout = descriptors_.emplace(gpu_, storage_, pipeline, bindings).layout();
    if (pipeline.draw) {
      const Module& vertex_shader = *std::ranges::find(modules, VK_SHADER_STAGE_VERTEX_BIT, &Module::stage);
      state_ = draw_.emplace(gpu_, storage_, *pipeline.draw).make_pipeline(vertex_shader, infos, layout);
      return;
    }
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = infos[0], .layout = layout};
    gpu_.check(vkCreateComputePipelines(gpu_.device(), VK_NULL_HANDLE, 1, &info, nullptr, &state_),
               "compile the shader");
    gpu_.own(state_, vkDestroyPipeline);
  }

  void execute() override {
    const auto record = [&](VkCommandBuffer commands) {
      const VkPipelineBindPoint point = draw_ ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
      vkCmdBindPipeline(commands, point, state_);
      descriptors_->bind(commands, point);
      const std::array<uint32_t, 3>& groups = pipeline_.groups;
      draw_ ? draw_->record(commands) : vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
    };
    const FaultReport report;
    gpu_.submit(record, /*is_timed=*/true);
  }

  void read_back() override {
    for (const Resource& resource : pipeline_.resources) {
      // Vulkan has one kind of storage buffer, so a shader may write one that the file calls read-only.
      const bool may_change = resource.buffer && (resource.view.is_writable || !resource.view.holds_texels());
      if (may_change) storage_.read_back(*resource.buffer, resource.view.is_texture());
    }
    if (!draw_) return;
    for (Buffer* target : {pipeline_.draw->render_target, pipeline_.draw->depth_target}) {
      if (target) storage_.read_back(*target, /*is_image=*/true);
    }
  }

 private:
  Pipeline& pipeline_;
  Gpu gpu_;
  Storage storage_;
  std::optional<Descriptors> descriptors_;
  std::optional<DrawPass> draw_;
  VkPipeline state_ = VK_NULL_HANDLE;
};

}  // namespace
}  // namespace vulkan

std::unique_ptr<Job> prepare_on_vulkan(Pipeline& pipeline, std::span<const Shader> shaders,
                                       const DeviceOptions& options, Session& session) {
  std::vector<vulkan::Module> modules;
  for (size_t i = 0; i < shaders.size(); ++i) {
    modules.push_back(vulkan::load_module(shaders[i], pipeline.stages[i], session));
  }
  const std::vector<vulkan::Binding> bindings = vulkan::match_bindings(modules, pipeline, session.diagnostics);
  return std::make_unique<vulkan::VulkanJob>(pipeline, modules, bindings, options, session.diagnostics);
}

}  // namespace sheen::run
