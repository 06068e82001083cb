// The program, and the part of its start-up that start_posix.cpp and start_windows.cpp each supply.
#pragma once

#include <span>
#include <string_view>

namespace sheen::app {

inline constexpr int kCannotRun = 2;

// `arguments` are UTF-8, without the program's name. Gives the exit status.
int run_program(std::span<const std::string_view> arguments);

// What needs LLVM, Vulkan, YAML or SPIRV-Tools is the work of sheen-run. Returns only if that cannot start.
int hand_over(std::span<const std::string_view> arguments);

}  // namespace sheen::app
