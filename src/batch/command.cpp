#include "batch/command.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <optional>
#include <thread>
#include <utility>

#include "batch/config.h"
#include "batch/manifest.h"
#include "batch/report.h"
#include "hlsl/preprocess/encoding.h"
#include "os/host.h"
#include "os/os.h"

namespace sheen::batch {
namespace {

void print_error(const BuildError& error, const std::string& config) {
  const std::string place = error.line == 0 ? "" : format("{}:{}: ", config, error.line);
  os::print(os::Stream::Errors, format("{}error: {}\n", place, error.message));
}

std::vector<Job> read_jobs(const Settings& settings, std::vector<PathState>& inputs) {
  File config;
  const std::error_code error = DiskFiles().read(settings.config, config);
  inputs.push_back({settings.config, state_of(error, config)});
  if (error) refuse(0, "cannot read the config '{}': {}", settings.config, error.message());
  if (!hlsl::decode_to_utf8(config.bytes))
    refuse(0, "'{}' is not in the encoding that its byte-order mark names", settings.config);
  return plan_jobs(config.bytes, settings);
}

// Adds to `inputs` every path that it depended on, as it found it.
bool build_once(const Settings& settings, std::vector<PathState>& inputs) {
  const auto start = std::chrono::steady_clock::now();
  try {
    // Opening it reads the whole program, which takes as long as planning.
    auto cache = std::async(Cache::open, std::cref(settings));
    const std::vector<Job> jobs = read_jobs(settings, inputs);
    if (const std::error_code error = os::make_directories(settings.output))
      refuse(0, "cannot make the directory '{}': {}", settings.output, error.message());
    const BuildResult result = run_jobs(jobs, settings, cache.get());
    inputs.insert(inputs.end(), result.inputs.begin(), result.inputs.end());
    os::print(os::Stream::Errors, messages_text(jobs, result, settings));
    write_manifest(jobs, result.outcomes, settings);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (!settings.is_quiet) os::print(os::Stream::Output, summary_text(jobs, result, time.count()));
    return std::ranges::all_of(result.outcomes, &Outcome::succeeded);
  } catch (const BuildError& error) {
    print_error(error, settings.config);
    return false;
  }
}

// Polls, which works on every file system. Contents decide, so a change made during the build is not missed.
void wait_for_change(std::vector<PathState> inputs) {
  constexpr auto kInterval = std::chrono::milliseconds(150);
  std::ranges::sort(inputs, {}, &PathState::path);
  inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
  std::vector<std::optional<os::FileStamp>> stamps(inputs.size());
  for (;;) {
    std::this_thread::sleep_for(kInterval);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const os::FileStamp stamp = os::stamp(inputs[i].path);
      if (std::exchange(stamps[i], stamp) == stamp) continue;
      File file;
      const std::error_code error = DiskFiles().read(inputs[i].path, file);
      if (state_of(error, file) != inputs[i].state) return;
    }
  }
}

bool run_settings(const Settings& settings) {
  if (settings.wants_help) return os::print(os::Stream::Output, build_help_text());
  if (!settings.gathered.empty()) {
    gather_batches(settings);
    return true;
  }
  for (;;) {
    std::vector<PathState> inputs;
    const bool succeeded = build_once(settings, inputs);
    if (!settings.watches) return succeeded;
    if (!settings.is_quiet) os::print(os::Stream::Output, "Watching for changes; Ctrl+C stops.\n");
    wait_for_change(std::move(inputs));
  }
}

}  // namespace

bool build_command(std::span<const std::string_view> arguments) {
  try {
    return run_settings(parse_settings(arguments));
  } catch (const BuildError& error) {
    print_error(error, "");
    return false;
  }
}

}  // namespace sheen::batch
