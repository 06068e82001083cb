// The option table, for other readers than `sheen --help`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sheen::app {

// What `sheen --help` says before the options.
struct Preamble {
  std::vector<std::string> synopses;  // Each starts with "sheen ".
  std::vector<std::string> sentences;
};

Preamble read_preamble();

std::string manual_page();
std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace sheen::app
