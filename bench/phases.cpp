// Prints the median time of each phase over many compiles in one process, for the examples or for one command line.
// That leaves out starting a process and first touching its memory, which docs/performance.md measures.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "base/format.h"
#include "bench/examples.h"
#include "sheen/compile.h"

namespace sheen::bench {
namespace {

constexpr size_t kRuns = 201;

// One phase's times, in nanoseconds.
using Samples = std::vector<uint64_t>;

void print_row(std::string_view name, Samples samples) {
  constexpr double kNanosecondsPerMicrosecond = 1e3;
  std::ranges::sort(samples);
  const double median = static_cast<double>(samples[samples.size() / 2]) / kNanosecondsPerMicrosecond;
  std::puts(format("{:10.1f} us  {}", median, name).c_str());
}

// Gives the result of each run, and adds its time to `totals`.
std::vector<CompileResult> repeat(const Job& job, std::string_view extra_option, Samples& totals) {
  std::vector<std::string_view> arguments(job.arguments.begin(), job.arguments.end());
  arguments.push_back(extra_option);
  DiskFiles files;
  std::vector<CompileResult> results(kRuns);
  for (CompileResult& result : results) {
    const auto start = std::chrono::steady_clock::now();
    result = compile(arguments, files);
    totals.push_back(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
    if (!result.succeeded) {
      std::fputs(result.diagnostics.c_str(), stderr);
      std::exit(EXIT_FAILURE);
    }
  }
  return results;
}

void measure(const Job& job) {
  std::puts(job.title.c_str());
  Samples totals;
  const std::vector<CompileResult> results = repeat(job, "--time-passes", totals);
  for (size_t phase = 0; phase < results[0].phases.size(); ++phase) {
    Samples samples;
    for (const CompileResult& result : results) samples.push_back(result.phases[phase].nanoseconds);
    print_row(results[0].phases[phase].name, std::move(samples));
  }
  print_row("the whole compile", std::move(totals));

  // The parser pulls tokens as it goes, so the preprocessor's share needs a run of its own.
  Samples preprocessing;
  repeat(job, "-M", preprocessing);
  print_row("reading and preprocessing alone\n", std::move(preprocessing));
}

}  // namespace
}  // namespace sheen::bench

int main(int argc, char** argv) {
  using sheen::bench::Job;
  const std::vector<Job> given{{argv[argc - 1], {argv + 1, argv + argc}}};
  for (const Job& job : argc > 1 ? given : sheen::bench::example_jobs()) sheen::bench::measure(job);
}
