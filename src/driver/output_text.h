// The outputs that a build system reads.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sheen::driver {

// A C array of the object's bytes.
std::string header_text(std::string_view variable, std::string_view object, std::string_view listing);

// A rule that make and Ninja read.
std::string depfile_text(std::span<const std::string> targets, std::span<const std::string> dependencies);

}  // namespace sheen::driver
