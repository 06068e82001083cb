// The macros that are defined before the first line, as `#define` lines.
#pragma once

#include <string>

#include "hlsl/preprocess/preprocessor.h"

namespace sheen::hlsl {

std::string predefined_macros(const PreprocessTarget& target);
std::string command_line_macros(std::span<const std::string> defines);

}  // namespace sheen::hlsl
