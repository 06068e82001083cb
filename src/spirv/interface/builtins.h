// The varyings that are Vulkan's built-in variables.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/flags.h"
#include "ir/module.h"
#include "spirv/binary/enumerants.h"
#include "spirv/binary/features.h"
#include "spirv/context.h"

namespace sheen::spirv {

struct BuiltInRow {
  ir::SystemValue system_value;
  spv::BuiltIn builtin;
  Flags<ir::Stage> read_by;
  Flags<ir::Stage> written_by;
  ir::Scalar scalar;
  uint8_t count = 1;  // Zero for an array as long as its varyings need.
  bool is_array = false;
  spv::Capability capability = spv::Capability::Shader;
  std::string_view name;  // For `[[vk::builtin]]`.
};

// Nothing if the varying takes a location instead. Reports a misused `[[vk::builtin]]`.
const BuiltInRow* find_builtin(const Context& context, const Features& features, const ir::Global& varying);
// For a built-in that the source gives by number.
spv::Capability capability_of(const Context& context, spv::BuiltIn builtin, ir::Space space);
// Its system value, or else its name for `[[vk::builtin]]`, or else its number.
std::string builtin_name(spv::BuiltIn builtin, ir::Stage stage);
// Whether an input can change while the shader runs.
bool is_volatile(spv::BuiltIn builtin, ir::Stage stage);
spv::Capability capability_of(const Context& context, const BuiltInRow& row);

}  // namespace sheen::spirv
