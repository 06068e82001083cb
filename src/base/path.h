// Paths as text, whichever system wrote them.
#pragma once

#include <string>
#include <string_view>

namespace sheen {

bool is_absolute(std::string_view path);

// Gives forward slashes, and drops `.` and empty parts. `..` is resolved only on request, as links change its meaning.
std::string tidy(std::string_view path, bool resolves_parents = false);

}  // namespace sheen
