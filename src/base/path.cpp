#include "base/path.h"

#include <algorithm>

namespace sheen {
namespace {

constexpr bool is_slash(char letter) { return letter == '/' || letter == '\\'; }

}  // namespace

bool is_absolute(std::string_view path) {
  return (!path.empty() && is_slash(path[0])) || (path.size() > 2 && path[1] == ':');
}

std::string tidy(std::string_view path, bool resolves_parents) {
  const size_t root = std::min<size_t>(path.find_first_not_of("/\\"), 2);  // Two slashes name a server.
  std::string result(std::min(root, path.size()), '/');
  size_t fixed = result.size();
  while (!path.empty()) {
    const std::string_view part{path.begin(), std::ranges::find_if(path, is_slash)};
    path.remove_prefix(std::min(part.size() + 1, path.size()));
    if (part.empty() || part == ".") continue;
    if (part == ".." && resolves_parents && result.size() > fixed) {
      const size_t slash = result.rfind('/');
      result.resize(slash == std::string::npos ? fixed : std::max(slash, fixed));
      continue;
    }
    if (!result.empty() && !result.ends_with('/')) result += '/';
    result += part;
    if (part == "..") fixed = result.size();
  }
  return result;
}

}  // namespace sheen
