#pragma once

#include <string>
#include <string_view>

#include "compare/judge.h"

namespace sheen::compare {

// Equal for the spellings of one semantic.
std::string varying_key(std::string_view semantic, uint32_t index);

// The first thing that would keep an application from using one build in the other's place, or nothing.
// A resource that only one declares is not such a thing: if it matters, the results differ.
std::string interface_difference(const Build& a, const Build& b);

}  // namespace sheen::compare
