// From a config to the compiles that it asks for, and the names of their outputs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "batch/settings.h"

namespace sheen::batch {

inline constexpr uint64_t kMostJobs = 250'000;

// One permutation, for one target.
struct Job {
  uint32_t line = 0;
  bool is_spirv = false;
  bool names_variable = false;
  std::string source;
  std::string profile;
  std::string entry_point;
  std::vector<std::string> defines;  // Those of its line.
  std::string name;                  // Of its outputs, within their directory and without an extension.
  std::string packed_arguments;      // A null character ends each.
  Digest words;                      // Of its own line, and not the command line.
  std::string choices;               // The other options in which its line's permutations differ, each after a space.

  std::string_view target() const { return is_spirv ? "spirv" : "dxil"; }
  // Of the single compile that gives the same bytes, in the config's directory.
  std::vector<std::string_view> arguments() const;
  // For messages.
  std::string label() const;
};

// Only those of the settings' batch.
std::vector<Job> plan_jobs(std::string_view config_text, const Settings& settings);

}  // namespace sheen::batch
