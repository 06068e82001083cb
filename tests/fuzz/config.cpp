// An input is a config of `sheen build`. Its jobs are planned and their arguments read, but none is run.
#include "batch/config.h"

#include "batch/plan.h"
#include "driver/arguments.h"
#include "hlsl/preprocess/encoding.h"
#include "tests/fuzz/targets.h"

namespace sheen::fuzz {
namespace {

// More take longer, and run no other code until there are too many.
constexpr double kMostPlannedJobs = 64;

Seeds config_seeds(const Sample& sample) {
  return {sample.name.ends_with(".cfg") ? sample.text : format("{} {}\n", sample.name, sample.options)};
}

void read_arguments(const batch::Job& job) try {
  const std::vector<std::string_view> words = job.arguments();
  MemoryFiles none;
  Diagnostics diagnostics;
  driver::parse_arguments(std::vector<std::string>(words.begin(), words.end()), none, diagnostics);
} catch (const CompileAborted&) {
}

void run_config(std::string_view input) try {
  std::string text(input);
  if (!hlsl::decode_to_utf8(text)) return;
  const std::string defines[] = {"QUALITY=1"};
  double count = 0;
  for (const batch::ConfigLine& line : batch::read_config(text, defines)) count += line.permutation_count();
  if (count > kMostPlannedJobs && count <= batch::kMostJobs) return;

  const batch::Settings settings{.flags = {"-D", defines[0]},
                                 .writes_dxil = true,
                                 .writes_spirv = true,
                                 .writes_binaries = true,
                                 .writes_headers = true};
  const std::vector<batch::Job> jobs = batch::plan_jobs(text, settings);
  if (jobs.empty()) return;
  for (const batch::Job* job : {&jobs.front(), &jobs.back()}) {
    job->label();
    read_arguments(*job);
  }
} catch (const batch::BuildError& error) {
  require(!error.message.empty(), "a refusal has a message");
}

}  // namespace

const Target kConfig{"config", config_seeds, mutate_text, run_config};

}  // namespace sheen::fuzz
