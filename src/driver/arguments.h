#pragma once

#include <span>
#include <string>

#include "base/diagnostics.h"
#include "driver/options.h"
#include "sheen/compile.h"

namespace sheen::driver {

struct OptionInfo;

struct OptionMatch {
  const OptionInfo* option = nullptr;
  std::string_view name;
  std::string_view joined;  // What follows the name.

  // How many of the next arguments are its values.
  size_t values_to_follow() const;
};

// The option with the longest name that `text`, an argument without its prefix, can be.
OptionMatch find_option(std::string_view text);

struct Invocation {
  bool has_source = false;  // Then the input's name is only a name, which may be left out or given twice.
  DebugPlace debug_place = DebugPlace::Container;
};

// Gives complete and consistent options unless it reports an error, and sets the policy for warnings.
// `files` tells an absolute path from an option that starts with a slash.
Options parse_arguments(std::span<const std::string> arguments, FileSource& files, Diagnostics& diagnostics,
                        Invocation invocation = {});

}  // namespace sheen::driver
