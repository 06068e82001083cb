// Runs the SPIR-V of a random program, to compare it with the IR that it came from.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace sheen::testing {

// Has the inputs and the result of `interpret`. Throws at what SPIR-V leaves undefined, but divides as the IR does.
std::string run_spirv(std::span<const uint32_t> module, uint32_t seed);

}  // namespace sheen::testing
