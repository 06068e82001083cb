// Compiled shaders as text that a reviewer can read. These fail the running test if the object is malformed.
#pragma once

#include <string>
#include <string_view>

namespace sheen::test {

std::string describe_dxil(std::string_view container);

// Validates the module for the environment and layout that `command` names, and disassembles it.
std::string describe_spirv(std::string_view module, std::string_view command);

inline std::string describe(std::string_view object, std::string_view command) {
  return object.starts_with("DXBC") ? describe_dxil(object) : describe_spirv(object, command);
}

}  // namespace sheen::test
