#include <gtest/gtest.h>

#include <spirv-tools/libspirv.hpp>
#include <vector>

#include "tests/harness/describe.h"

namespace sheen::test {
namespace {

struct Environment {
  std::string_view option;
  spv_target_env target;
};

// A name comes before those that it starts with.
constexpr Environment kEnvironments[] = {
    {"--target opencl", SPV_ENV_UNIVERSAL_1_3}, {"=vulkan1.1spirv1.4", SPV_ENV_VULKAN_1_1_SPIRV_1_4},
    {"=vulkan1.1", SPV_ENV_VULKAN_1_1},         {"=vulkan1.2", SPV_ENV_VULKAN_1_2},
    {"=vulkan1.3", SPV_ENV_VULKAN_1_3},         {"=universal1.5", SPV_ENV_UNIVERSAL_1_5},
};

bool mentions(std::string_view command, std::string_view text) { return command.find(text) != std::string_view::npos; }

spv_target_env environment_of(std::string_view command) {
  for (const Environment& environment : kEnvironments) {
    if (mentions(command, environment.option)) return environment.target;
  }
  return SPV_ENV_VULKAN_1_0;
}

}  // namespace

std::string describe_spirv(std::string_view module, std::string_view command) {
  std::vector<uint32_t> words(module.size() / sizeof(uint32_t));
  module.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));

  spvtools::SpirvTools tools(environment_of(command));
  tools.SetMessageConsumer([&](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
    if (level <= SPV_MSG_ERROR) ADD_FAILURE() << "invalid SPIR-V from " << command << ":\n" << message;
  });
  spvtools::ValidatorOptions options;
  options.SetRelaxBlockLayout(!mentions(command, "-fvk-use-gl-layout"));
  options.SetScalarBlockLayout(mentions(command, "-fvk-use-dx-layout") || mentions(command, "-fvk-use-scalar-layout"));
  EXPECT_TRUE(tools.Validate(words.data(), words.size(), options));

  std::string text;
  tools.Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
  return text;
}

}  // namespace sheen::test
