#include "run/vulkan/module.h"

#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp>

#include "driver/compile.h"
#include "spirv/write.h"

namespace sheen::run::vulkan {
namespace {

constexpr size_t kHeaderWords = 5;
constexpr uint32_t kMostIds = 1 << 22;  // SPIR-V's universal limit.

// Older releases of SPIRV-Tools refuse the enumerants that these bring.
constexpr std::string_view kRecentExtensions[] = {"SPV_KHR_maximal_reconvergence", "SPV_KHR_quad_control",
                                                  "SPV_KHR_compute_shader_derivatives"};

struct StageKind {
  ir::Stage stage;
  spv::ExecutionModel model;
  VkShaderStageFlagBits bit;
};
constexpr StageKind kStageKinds[] = {
    {ir::Stage::Compute, spv::ExecutionModelGLCompute, VK_SHADER_STAGE_COMPUTE_BIT},
    {ir::Stage::Vertex, spv::ExecutionModelVertex, VK_SHADER_STAGE_VERTEX_BIT},
    {ir::Stage::Hull, spv::ExecutionModelTessellationControl, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
    {ir::Stage::Domain, spv::ExecutionModelTessellationEvaluation, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
    {ir::Stage::Geometry, spv::ExecutionModelGeometry, VK_SHADER_STAGE_GEOMETRY_BIT},
    {ir::Stage::Pixel, spv::ExecutionModelFragment, VK_SHADER_STAGE_FRAGMENT_BIT},
};

// Safe on any words: what is missing reads as zero.
struct Instruction {
  std::span<const uint32_t> words;

  uint32_t operator[](size_t index) const { return index < words.size() ? words[index] : 0; }
  uint32_t op() const { return (*this)[0] & spv::OpCodeMask; }
  std::string text(size_t first) const {
    if (first >= words.size()) return {};
    const auto* start = reinterpret_cast<const char*>(&words[first]);
    return {start, ::strnlen(start, (words.size() - first) * sizeof(uint32_t))};
  }
};

class Reflector {
 public:
  Reflector(Module& module, spv::ExecutionModel model) : module_(module), model_(model) {}

  // Gives the names of the stage's entry points.
  std::vector<std::string> run() {
    ids_.resize(std::min(module_.words[3], kMostIds) + 1);
    for (std::span<const uint32_t> rest = std::span(module_.words).subspan(kHeaderWords); !rest.empty();) {
      const size_t count = std::clamp<size_t>(rest[0] >> spv::WordCountShift, 1, rest.size());
      read({rest.first(count)});
      rest = rest.subspan(count);
    }
    for (const Instruction& variable : variables_) add_variable(variable);
    return entry_points_;
  }

 private:
  struct Facts {
    Instruction definition;
    std::string name;
    Slot slot;
    std::optional<uint32_t> location;
    uint32_t stride = 0;
    bool is_buffer_block = false;
    bool is_used = false;
  };

  Facts& facts(uint32_t id) { return ids_[std::min<size_t>(id, ids_.size() - 1)]; }
  Instruction definition(uint32_t id) { return facts(id).definition; }

  void read(Instruction it) {
    switch (it.op()) {
      case spv::OpCapability: return module_.capabilities.push_back(it[1]);
      case spv::OpExtension: return module_.extensions.push_back(it.text(1));
      case spv::OpEntryPoint:
        if (it[1] == model_) entry_points_.push_back(it.text(3));
        return;
      case spv::OpName: facts(it[1]).name = it.text(2); return;
      case spv::OpDecorate: return decorate(facts(it[1]), it[2], it[3]);
      case spv::OpConstant:
      case spv::OpSpecConstant: facts(it[2]).definition = it; return;
      case spv::OpVariable: return variables_.push_back(it);
      case spv::OpStore:
      case spv::OpCopyMemory: facts(it[1]).is_used = facts(it[2]).is_used = true; return;
      case spv::OpFunctionCall:
      case spv::OpSelect:
      case spv::OpPhi:
        for (const uint32_t id : it.words) facts(id).is_used = true;
        return;
      case spv::OpLoad:
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpArrayLength:
      case spv::OpImageTexelPointer:
      case spv::OpCopyObject: facts(it[3]).is_used = true; return;
      default:
        if ((it.op() >= spv::OpTypeVoid && it.op() <= spv::OpTypePointer) ||
            it.op() == spv::OpTypeAccelerationStructureKHR) {
          facts(it[1]).definition = it;
        }
    }
  }

  static void decorate(Facts& target, uint32_t decoration, uint32_t value) {
    if (decoration == spv::DecorationBinding) target.slot.index = value;
    if (decoration == spv::DecorationDescriptorSet) target.slot.space = value;
    if (decoration == spv::DecorationLocation) target.location = value;
    if (decoration == spv::DecorationArrayStride) target.stride = value;
    if (decoration == spv::DecorationBufferBlock) target.is_buffer_block = true;
  }

  void add_variable(Instruction it) {
    const Facts& variable = facts(it[2]);
    const uint32_t storage = it[3];
    Instruction type = definition(definition(it[1])[3]);
    uint32_t count = 1;
    if (type.op() == spv::OpTypeArray || type.op() == spv::OpTypeRuntimeArray) {
      count = type.op() == spv::OpTypeArray ? definition(type[3])[3] : 0;
      type = definition(type[2]);
    }
    if (!variable.is_used) return;
    if (storage == spv::StorageClassInput && variable.location) {
      module_.inputs.push_back(
          {variable.name, *variable.location, count * (type.op() == spv::OpTypeMatrix ? type[3] : 1)});
    } else if (storage == spv::StorageClassPushConstant) {
      module_.has_push_constants = true;
    } else if (storage == spv::StorageClassUniform || storage == spv::StorageClassStorageBuffer ||
               storage == spv::StorageClassUniformConstant) {
      module_.variables.push_back({.name = variable.name, .slot = variable.slot, .count = count});
      classify(module_.variables.back(), type, storage);
    }
  }

  void classify(Variable& variable, Instruction type, uint32_t storage) {
    switch (type.op()) {
      case spv::OpTypeSampler: variable.type = VK_DESCRIPTOR_TYPE_SAMPLER; return;
      case spv::OpTypeAccelerationStructureKHR: variable.type = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR; return;
      case spv::OpTypeImage: return classify_image(variable, type);
      case spv::OpTypeSampledImage:
        classify_image(variable, definition(type[2]));
        variable.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        return;
      default:
        if (storage == spv::StorageClassUniform && !facts(type[1]).is_buffer_block) {
          variable.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
        } else if (definition(type[2]).op() == spv::OpTypeRuntimeArray) {
          variable.stride = facts(type[2]).stride;
        }
    }
  }

  void classify_image(Variable& variable, Instruction image) {
    const bool is_arrayed = image[5] != 0;
    const bool is_storage = image[7] == 2;
    variable.is_multisampled = image[6] != 0;
    variable.has_floats = facts(image[2]).definition.op() == spv::OpTypeFloat;
    variable.type = is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    switch (image[3]) {
      case spv::Dim1D: variable.view_type = is_arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D; return;
      case spv::Dim2D: variable.view_type = is_arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D; return;
      case spv::Dim3D: variable.view_type = VK_IMAGE_VIEW_TYPE_3D; return;
      case spv::DimCube:
        variable.view_type = is_arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
        return;
      case spv::DimBuffer:
        variable.type = is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
        return;
      default: variable.type = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    }
  }

  Module& module_;
  uint32_t model_;
  std::vector<Facts> ids_;  // The last stands for every id that is out of range.
  std::vector<Instruction> variables_;
  std::vector<std::string> entry_points_;
};

void validate(const Module& module, const std::string& path, Diagnostics& diagnostics) {
  const std::string problem = problem_in(module.words);
  if (problem.empty()) return;
  const bool is_recent = std::ranges::find_first_of(module.extensions, kRecentExtensions) != module.extensions.end();
  if (is_recent && (problem.starts_with("Invalid capability") || problem.starts_with("Invalid execution mode") ||
                    problem.find("requires one of these extensions") != std::string::npos)) {
    return;
  }
  diagnostics.fatal({}, "the SPIR-V of '{}' is not valid: {}", path, problem);
}

std::string spirv_of(const Shader& shader, Session& session) {
  std::string bytes = session.read(shader.path);
  if (spirv::is_module(bytes)) return bytes;
  if (bytes.starts_with("DXBC")) session.diagnostics.fatal({}, "'{}' is DXIL, which needs --device cpu", shader.path);
  std::vector<std::string_view> arguments(shader.arguments.begin(), shader.arguments.end());
  arguments.emplace_back("-spirv");
  CompileResult result = driver::compile(arguments, session.files, {.probe = session.probe});
  session.absorb(result);
  return std::move(result.object);
}

}  // namespace

std::string problem_in(std::span<const uint32_t> words) {
  std::string problem;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  tools.SetMessageConsumer([&](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
    if (level <= SPV_MSG_ERROR && problem.empty()) problem = message;
  });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  if (tools.Validate(words.data(), words.size(), options)) return {};
  return problem.empty() ? "SPIRV-Tools refuses it" : problem;
}

Module load_module(const Shader& shader, const Stage& stage, Session& session) {
  const std::string bytes = spirv_of(shader, session);
  const StageKind& kind = *std::ranges::find(kStageKinds, stage.stage, &StageKind::stage);
  Module module{std::vector<uint32_t>(bytes.size() / sizeof(uint32_t)), kind.bit, shader.entry_point};
  if (module.words.size() < kHeaderWords || bytes.size() % sizeof(uint32_t) != 0) {
    session.diagnostics.fatal({}, "the SPIR-V of '{}' is cut short", shader.path);
  }
  std::memcpy(module.words.data(), bytes.data(), bytes.size());
  const std::vector<std::string> entry_points = Reflector(module, kind.model).run();
  validate(module, shader.path, session.diagnostics);

  if (bytes.find("NonSemantic.DebugPrintf") != std::string::npos) {
    session.diagnostics.warning(Warning::Unnamed, stage.loc, "the shader's printf shows only with --device cpu");
  }
  if (entry_points.size() == 1) module.entry_point = entry_points[0];
  if (std::ranges::count(entry_points, module.entry_point) == 0) {
    session.diagnostics.fatal(stage.loc, "'{}' has no {} entry point named '{}'", shader.path,
                              ir::info(stage.stage).name, module.entry_point);
  }
  return module;
}

}  // namespace sheen::run::vulkan
