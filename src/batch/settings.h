// The command line of `sheen build`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"

namespace sheen::batch {

struct Settings {
  std::string config;
  std::string output;              // Empty, or it ends with a slash.
  std::vector<std::string> flags;  // For every line.
  bool writes_dxil = false;
  bool writes_spirv = false;
  bool writes_binaries = false;
  bool writes_headers = false;

  unsigned threads = 0;
  bool uses_cache = true;
  std::string cache_directory;
  uint64_t cache_megabytes = 1024;
  uint64_t batch = 1;
  uint64_t batch_count = 1;
  std::vector<std::string> gathered;
  bool watches = false;
  bool is_quiet = false;
  bool wants_help = false;

  // What a line's paths start from. Empty, or it ends with a slash.
  std::string root() const { return config.substr(0, config.rfind('/') + 1); }
};

Settings parse_settings(std::span<const std::string_view> arguments);
std::string build_help_text();

std::string with_forward_slashes(std::string_view path);
// Whether a path with forward slashes may name something that is not under the directory that it starts from.
bool leads_outside(const std::string& path);

}  // namespace sheen::batch
