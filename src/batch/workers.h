// Runs jobs on every core. Threads have in common only the queue, so none waits for another's compile.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "batch/cache.h"
#include "batch/plan.h"
#include "batch/project_files.h"
#include "sheen/compiler.h"

namespace sheen::batch {

struct Outcome {
  bool succeeded = false;
  bool was_cached = false;
  double seconds = 0;
  Digest object;
  uint64_t object_size = 0;
  std::vector<std::string> files;               // Within the output directory.
  std::shared_ptr<const std::string> messages;  // Or none. Permutations mostly have the same.
};

struct BuildResult {
  std::vector<Outcome> outcomes;  // By job.
  std::vector<PathState> inputs;  // Some of them more than once.
  Compiler::Savings savings;
  std::string cache_problem;
};

BuildResult run_jobs(std::span<const Job> jobs, const Settings& settings, const std::optional<Cache>& cache);

// Leaves alone a file that is right already, so that nothing which depends on it is built again. The paths are within
// `directory`. Gives what went wrong, or nothing.
std::string update_files(const std::string& directory, std::vector<OutputFile> files, std::vector<std::string> inputs);

}  // namespace sheen::batch
