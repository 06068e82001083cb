// Every option of dxc, and a few of Sheen's own. The table drives both parsing and --help.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "driver/options.h"

namespace sheen::driver {

enum class OptionGroup : uint8_t {
  Common,
  Output,
  Language,
  Messages,
  Debug,
  Dxil,
  Spirv,
  Kernel,
  Developer,
  Ignored,
  NotBuilt
};

using OptionValues = std::span<const std::string_view>;

struct OptionInfo {
  OptionGroup group;
  std::string_view names;  // Without their prefix, and parted by spaces.
  // As help shows them, a word for each: " SHIFT SPACE", "=NAME", or "[=NAME]" for one that may be left out.
  std::string_view values;
  std::string_view help;
  bool (*apply)(Options&, OptionValues) = nullptr;  // Returns false for a bad value.

  std::string_view first_name() const { return names.substr(0, names.find(' ')); }
};

struct OptionName {
  std::string_view name;
  const OptionInfo* option = nullptr;
};

std::span<const OptionInfo> option_table();
std::span<const OptionName> names_starting_with(char initial);

std::string_view heading(OptionGroup group);
// One option, as help shows it.
std::string usage(const OptionInfo& option);
std::string help_text();
std::string opt_help_text();

}  // namespace sheen::driver
