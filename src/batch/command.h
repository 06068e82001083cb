#pragma once

#include <span>
#include <string_view>

namespace sheen::batch {

// Does all of `sheen build`, whose arguments these are. Gives whether every permutation was built.
bool build_command(std::span<const std::string_view> arguments);

}  // namespace sheen::batch
