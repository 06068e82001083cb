// sheen_generate: hunts for miscompiles. docs/reliability.md explains it.
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <new>
#include <utility>

#include "base/format.h"
#include "sheen/file_source.h"
#include "tests/generate/programs/reduce.h"
#include "tests/generate/routes/routes.h"

namespace sheen::generate {
namespace {

constexpr std::string_view kUsage = R"(Usage: sheen_generate [OPTION]... COMMAND

  check FIRST COUNT   Run those seeds' programs on every route, and list the ones that fail
  print SEED          Print a program
  reduce SEED         Print the smallest program found that fails as that one does
  replay SEED FILE    Run an edited program on that seed's options and buffers

  --dxc LIBRARY       Add Microsoft's compiler and validator, from libdxcompiler.so
  --without ROUTES    Leave out cpu, dxil, spirv or native; it may be repeated

The exit status is 0 if all agree, 1 if not, and 2 after any other error.
)";

enum Status : uint8_t { kAgrees, kDiffers, kError };

constexpr uint32_t kSeedsInBatch = 100;
constexpr itimerval kTimeForProgram{.it_value = {.tv_sec = 8}};  // Of the processor.

// By Blame.
constexpr std::string_view kBlameNames[] = {"FAILED", "DXC breaks down", "DXC differs from its own -Od",
                                            "DXC differs from its own SPIR-V"};

void say(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

// What a worker leaves for its parent, even if it crashes.
struct Shared {
  uint32_t next_seed = 0;
  bool has_dxc_crashed = false;  // On that seed.
  std::array<uint32_t, std::size(kBlameNames)> findings{};
  Progress progress;
};

struct Settings {
  std::string dxc_library;
  std::vector<std::string_view> left_out;
};

class Hunt {
 public:
  explicit Hunt(Settings settings)
      : settings_(std::move(settings)),
        shared_(*new (mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
                    Shared) {}

  Status check(uint32_t first, uint32_t count) {
    for (shared_.next_seed = first; shared_.next_seed - first < count;) {
      const uint32_t end = shared_.next_seed + std::min(kSeedsInBatch, count - (shared_.next_seed - first));
      const Ending ending = in_worker([&](Checker& checker) {
        for (; shared_.next_seed != end; ++shared_.next_seed) check_next(checker);
        return kAgrees;
      });
      if (ending.status != kAgrees && is_in_dxc()) {
        shared_.has_dxc_crashed = true;
      } else if (ending.status != kAgrees) {  // A sanitizer ends it without a signal.
        note({.report = crash_report(ending)});
        ++shared_.next_seed;
      } else {
        say(tally(first));
      }
    }
    for (const Route& route : kRoutes)
      say(format("{:>10}: {:.1f} s\n", route.name, shared_.progress.seconds[&route - kRoutes]));
    say(tally(first));
    return shared_.findings[static_cast<size_t>(Blame::Open)] == 0 ? kAgrees : kDiffers;
  }

  Status reduce_seed(uint32_t seed) {
    const Program program = make_program(seed);
    const Ending first = in_worker([&](Checker& checker) {
      const std::optional<Finding> finding = checker.check(program, checker.routes_for(seed, settings_.left_out));
      if (!finding) return kAgrees;
      const Program smallest = reduce(program, [&](const Program& it) { return checker.reproduces(it, *finding); });
      say(smallest.source());
      return report(checker, smallest, seed);
    });
    if (first.signal == 0) return first.status;

    // A crash needs a worker for each try.
    const Route* route = shared_.progress.route;
    const std::string crash = crash_report(first);
    const auto crashes = [&](const Program& it) {
      const auto work = [&](Checker& checker) { return checker.check(it, {route}) ? kDiffers : kAgrees; };
      return in_worker(work).signal == first.signal;
    };
    say(reduce(program, crashes).source() + crash);
    return kDiffers;
  }

  Status replay(uint32_t seed, const std::string& path) {
    File file;
    if (const std::error_code error = DiskFiles().read(path, file))
      throw Fault(format("{}: {}", path, error.message()));
    Program program = make_program(seed);
    program.code = file.bytes;
    const Ending ending = in_worker([&](Checker& checker) { return report(checker, program, seed); });
    if (ending.signal != 0) say(crash_report(ending));
    return ending.status;
  }

 private:
  struct Ending {
    Status status;
    int signal;
  };

  // In a process of its own, so that a crash in a compiler or the driver is one more finding.
  Ending in_worker(const std::function<Status(Checker&)>& work) {
    shared_.progress.route = nullptr;
    const pid_t worker = fork();
    if (worker == 0) {
      try {
        Checker checker(settings_.dxc_library, shared_.progress);
        std::_Exit(work(checker));
      } catch (const Fault& fault) {
        std::fprintf(stderr, "error: %s\n", fault.what());
        std::_Exit(kError);
      }
    }
    int status = 0;
    if (worker < 0 || waitpid(worker, &status, 0) < 0) throw Fault(std::strerror(errno));
    if (WIFSIGNALED(status) && shared_.progress.route != nullptr) return {kDiffers, WTERMSIG(status)};
    if (!WIFEXITED(status) || WEXITSTATUS(status) >= kError) throw Fault("no route could be tried");
    return {static_cast<Status>(WEXITSTATUS(status)), 0};
  }

  std::string crash_report(Ending ending) const {
    const char* cause = ending.signal == 0         ? "it ends the process"
                        : ending.signal == SIGPROF ? "it takes too long"
                                                   : strsignal(ending.signal);
    return format("{}: {}\n", shared_.progress.route->name, cause);
  }

  Status report(Checker& checker, const Program& program, uint32_t seed) const {
    const std::optional<Finding> finding = checker.check(program, checker.routes_for(seed, settings_.left_out));
    if (finding) say(finding->report);
    return finding ? kDiffers : kAgrees;
  }

  bool is_in_dxc() const { return shared_.progress.route == &kDxcRoute; }

  void note(const Finding& finding) {
    const auto blame = static_cast<size_t>(finding.blame);
    ++shared_.findings[blame];
    say(format("seed {}: {}\n{}", shared_.next_seed, kBlameNames[blame], finding.report));
  }

  std::string tally(uint32_t first) const {
    uint32_t agreed = shared_.next_seed - first;
    std::string others;
    for (size_t i = 0; i < shared_.findings.size(); ++i) {
      agreed -= shared_.findings[i];
      others += format("; {}: {}", kBlameNames[i], shared_.findings[i]);
    }
    return format("== From {}, before {}: agree: {}{}\n", first, shared_.next_seed, agreed, others);
  }

  void check_next(Checker& checker) {
    setitimer(ITIMER_PROF, &kTimeForProgram, nullptr);
    const bool has_crashed = std::exchange(shared_.has_dxc_crashed, false);
    const uint32_t seed = shared_.next_seed;
    std::vector<std::string_view> left_out = settings_.left_out;
    if (has_crashed) left_out.emplace_back("dxc");
    if (const std::optional<Finding> finding = checker.check(make_program(seed), checker.routes_for(seed, left_out))) {
      note(*finding);
    } else if (has_crashed) {
      note({.report = "it crashes or hangs\n", .blame = Blame::DxcBreaksDown});
    }
  }

  Settings settings_;
  Shared& shared_;
};

uint32_t number_in(std::string_view text) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) throw Fault(format("'{}' is not a whole number", text));
  return number;
}

Status run_command(std::span<const std::string_view> words) {
  Settings settings;
  for (; words.size() >= 2 && words[0].starts_with("--"); words = words.subspan(2)) {
    const auto names_it = [&](const Route& route) { return route.name.substr(0, route.name.find('-')) == words[1]; };
    if (words[0] == "--dxc") {
      settings.dxc_library = words[1];
    } else if (words[0] == "--without" && std::ranges::any_of(kRoutes, names_it)) {
      settings.left_out.push_back(words[1]);
    } else {
      throw Fault(format("cannot take '{} {}'; without arguments, this explains itself", words[0], words[1]));
    }
  }
  Hunt hunt(std::move(settings));
  const auto is = [&](std::string_view command, size_t operands) {
    return words.size() == 1 + operands && words[0] == command;
  };
  if (is("check", 2)) return hunt.check(number_in(words[1]), number_in(words[2]));
  if (is("reduce", 1)) return hunt.reduce_seed(number_in(words[1]));
  if (is("replay", 2)) return hunt.replay(number_in(words[1]), std::string(words[2]));
  say(is("print", 1) ? make_program(number_in(words[1])).source() : kUsage);
  return is("print", 1) ? kAgrees : kError;
}

}  // namespace
}  // namespace sheen::generate

int main(int count, char** words) {
  // Each shader runs once, so lavapipe need neither optimise its machine code nor keep it.
  setenv("GALLIVM_PERF", "nopt", /*replace=*/0);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", /*replace=*/0);
  try {
    return sheen::generate::run_command(std::vector<std::string_view>(words + 1, words + count));
  } catch (const sheen::generate::Fault& fault) {
    std::fprintf(stderr, "error: %s\n", fault.what());
    return sheen::generate::kError;
  }
}
