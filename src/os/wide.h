// Between UTF-8 and Windows's own text, there alone. What is malformed becomes U+FFFD.
#pragma once

#include <string>
#include <string_view>

namespace sheen::os {

std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view wide);

}  // namespace sheen::os
