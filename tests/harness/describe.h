// Compiled shaders as text that a reviewer can read. Both fail the running test if the object is malformed.
#pragma once

#include <string>
#include <string_view>

namespace sheen::test {

std::string describe_dxil(std::string_view container);

// Validates the module for the environment and layout that `command` names, and disassembles it.
std::string describe_spirv(std::string_view module, std::string_view command);

}  // namespace sheen::test
