// sheen_fuzz_slice RUNS: runs each target on that many mutants of its seeds. Coverage does not steer it, so it needs no
// libFuzzer, and tries the same inputs every time. A finding's input is left in the file `finding`.
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "base/format.h"
#include "tests/fuzz/targets.h"

namespace sheen::fuzz {
namespace {

constexpr uint32_t kRunsOfASeed = 4;
constexpr const char* kFindingPath = "finding";

void run_slice(const Target& target, const std::vector<Sample>& samples, uint32_t runs) {
  std::puts(format("{}: {} runs", target.name, runs).c_str());
  std::fflush(stdout);
  Random random(1);
  std::string other;
  for (uint32_t done = 0; done < runs;) {
    const Seeds seeds = target.seeds(random.pick(samples));
    if (seeds.empty()) continue;
    const std::string& seed = random.pick(seeds);
    for (uint32_t i = 0; i < kRunsOfASeed; ++i, ++done) {
      std::string input = seed;
      target.mutate(input, other, random);
      std::ofstream(kFindingPath, std::ios::binary) << input;
      target.run(input);
    }
    other = seed;
  }
  std::remove(kFindingPath);
}

}  // namespace
}  // namespace sheen::fuzz

int main(int argc, char** argv) {
  using namespace sheen::fuzz;
  const int runs = argc == 2 ? std::atoi(argv[1]) : 0;
  if (runs <= 0) {
    std::fputs("Usage: sheen_fuzz_slice RUNS\n", stderr);
    return 2;
  }
  const std::vector<Sample> samples = read_samples();
  for (const Target* target : kTargets) run_slice(*target, samples, runs);
}
