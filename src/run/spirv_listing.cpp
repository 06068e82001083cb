#include "run/spirv_listing.h"

#include <spirv-tools/libspirv.hpp>
#include <vector>

namespace sheen::run {

std::string list_spirv(std::string_view module, Diagnostics& diagnostics) {
  std::vector<uint32_t> words(module.size() / sizeof(uint32_t));
  module.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
  std::string problem;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) { problem = message; });
  std::string text;
  if (!tools.Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES)) {
    diagnostics.fatal({}, "SPIRV-Tools {} cannot list the module: {}", spvSoftwareVersionString(), problem);
  }
  return text;
}

}  // namespace sheen::run
