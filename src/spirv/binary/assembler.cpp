#include "spirv/binary/assembler.h"

#include <algorithm>

namespace sheen::spirv {

Word Assembler::glsl_instructions() { return import(glsl_, "GLSL.std.450"); }

Word Assembler::printf_instructions() {
  features.require(Extension::NonSemanticInfo, "printf");
  return import(printf_, "NonSemantic.DebugPrintf");
}

Word Assembler::instructions(std::string_view set) {
  if (set == "GLSL.std.450") return glsl_instructions();
  if (set.starts_with("NonSemantic.")) features.require(Extension::NonSemanticInfo, set);
  auto known = std::ranges::find_if(other_sets_, [&](const auto& old) { return old.first == set; });
  if (known == other_sets_.end()) known = other_sets_.insert(known, {set, 0});
  return import(known->second, set);
}

std::vector<Word> Assembler::finish() {
  const bool is_vulkan_model = context_.options.vulkan_memory_model;
  if (is_vulkan_model) features.require(spv::Capability::VulkanMemoryModel);
  Words requirements;
  requirements.reserve(64);
  features.write(requirements);
  if (sources.size() == 0) sources.add(spv::Op::OpSource, {spv::SourceLanguage::HLSL, source_version()});
  const bool has_addresses = features.has(spv::Capability::PhysicalStorageBufferAddresses);
  std::vector<Word> out = ModuleBuilder::finish(
      info(context_.options.environment).minor_version, requirements,
      has_addresses ? spv::AddressingModel::PhysicalStorageBuffer64 : spv::AddressingModel::Logical,
      is_vulkan_model ? spv::MemoryModel::Vulkan : spv::MemoryModel::GLSL450);
  if (out.empty()) context_.diagnostics.error(context_.entry.loc, kTooLong);
  return out;
}

}  // namespace sheen::spirv
