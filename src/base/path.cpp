#include "base/path.h"

#include <algorithm>

namespace sheen {

bool is_absolute(std::string_view path) {
  return path.starts_with('/') || path.starts_with('\\') || (path.size() > 2 && path[1] == ':');
}

std::string tidy(std::string_view path, bool resolves_parents) {
  const size_t root = std::min<size_t>(path.find_first_not_of("/\\"), 2);  // Two slashes name a server.
  std::string result(std::min(root, path.size()), '/');
  size_t fixed = result.size();
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find_first_of("/\\"));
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
