// Every pass, by name. The table drives the pipeline, the command line and `sheen opt --list`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "driver/pipeline.h"
#include "ir/module.h"

namespace sheen::driver {

enum class PassGroup : uint8_t { Rewriting, Observing, Pipeline };

struct PassOption {
  enum class Kind : uint8_t { Flag, Count, Real, Text };

  std::string_view name;
  Kind kind;
  std::string_view by_default;
  std::string_view help;
};

// What a pass is given.
struct PassRun {
  ir::Module& module;
  const PipelineOptions& pipeline;
  Diagnostics& diagnostics;
  const PassRequest& request;
  std::string& report;  // Is printed.
  bool has_changed = false;

  // An option's value, which has been checked against its kind.
  std::string_view text(std::string_view option) const;
  uint32_t count(std::string_view option) const;
  float real(std::string_view option) const;
  bool flag(std::string_view option) const { return count(option) != 0; }
};

struct PassInfo {
  PassGroup group;
  std::string_view name;
  std::string_view help;
  void (*run)(PassRun& run);
  std::string_view dxopt_name;
  Flags<ir::Stage> stages;  // None for any. One of a module's entry points must fit.
  std::span<const PassOption> options;
  Flags<ir::Form> refuses;
};

std::span<const PassInfo> pass_table();

// By either of its names; null if there is none.
const PassInfo* find_pass(std::string_view name);

// Reads `NAME,option=value,...`, where NAME is that of `pass`, and reports what is wrong with the options.
PassRequest parse_pass_request(const PassInfo& pass, std::string_view text, Diagnostics& diagnostics);

// Reports it if no entry point is of a stage that the pass takes.
bool check_stages(const PassInfo& pass, const ir::Module& module, Diagnostics& diagnostics);

// For a name that is no pass's.
std::string suggest_pass(std::string_view name, std::string_view prefix = {});

std::string pass_list_text();

}  // namespace sheen::driver
