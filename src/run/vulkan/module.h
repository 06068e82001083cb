// What a host must know of a SPIR-V module, from any compiler, to run it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <string>
#include <vector>

#include "run/device.h"

namespace sheen::run::vulkan {

// A descriptor variable that the code uses.
struct Variable {
  std::string name;
  Slot slot;
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  uint32_t count = 1;  // Zero for an unbounded array.
  // Of a texture.
  VkImageViewType view_type = VK_IMAGE_VIEW_TYPE_MAX_ENUM;
  bool is_multisampled = false;
  bool has_floats = false;
  uint32_t stride = 0;  // Of a storage buffer that is one unbounded array.
};

struct Input {
  std::string name;
  uint32_t location = 0;
  uint32_t location_count = 1;
};

struct Module {
  std::vector<uint32_t> words;
  VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
  std::string entry_point;
  std::vector<uint32_t> capabilities;
  std::vector<std::string> extensions;
  std::vector<Variable> variables;
  std::vector<Input> inputs;  // But for built-in ones.
  bool has_push_constants = false;
};

// The first error that SPIRV-Tools finds. Empty if the module is valid.
std::string problem_in(std::span<const uint32_t> words);

// Compiles the shader unless it is SPIR-V already, and validates it, since a driver trusts what it is given.
Module load_module(const Shader& shader, const Stage& stage, Session& session);

}  // namespace sheen::run::vulkan
