// Builds a program in each way, validates and runs the builds, and compares what they write.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/generate/routes/dxc.h"
#include "tests/generate/routes/executors.h"

namespace sheen::generate {

enum class Target : uint8_t { Interpreted, MachineCode, Dxil, Spirv, SpirvOfDxc, DxilOfDxc };

struct Route {
  std::string_view name;
  Target target;
  std::string_view level;
  // It takes the seeds with this remainder.
  uint32_t period = 1;
  uint32_t remainder = 0;
};

// The cheapest come first.
inline constexpr Route kRoutes[] = {
    {"cpu-O3", Target::Interpreted, "-O3"},
    {"cpu-Od", Target::Interpreted, "-Od"},
    {"dxil-O3", Target::Dxil, "-O3"},
    {"dxil-Od", Target::Dxil, "-Od"},
    {"spirv-O3", Target::Spirv, "-O3"},
    {"spirv-Od", Target::Spirv, "-Od"},
    {"native-O3", Target::MachineCode, "-O3", 10, 0},
    {"native-Od", Target::MachineCode, "-Od", 10, 5},
    {"dxc-O3", Target::DxilOfDxc, "-O3"},
};
inline constexpr const Route& kDxcRoute = kRoutes[std::size(kRoutes) - 1];
using RouteList = std::vector<const Route*>;

enum class Blame : uint8_t {
  Open,
  DxcBreaksDown,  // It alone is wrong: it crashes, hangs, or fails its own checks.
  DxcOptimizer,   // It alone is wrong, and with -Od it is right.
  DxcBackEnd,     // It alone is wrong, and its SPIR-V is right.
};

// A route that fails, or that writes something else than most do.
struct Finding {
  const Route* route = nullptr;
  const Route* witness = nullptr;  // One of the majority, unless all fail.
  std::string kind;                // What stays the same while the program is reduced.
  std::string report;              // Of every route that is wrong, in whole lines.
  Blame blame = Blame::Open;
};

// What a process that watches the one that checks may want to know.
struct Progress {
  const Route* route = nullptr;
  std::array<double, std::size(kRoutes)> seconds{};  // Of the processor.
};

class Checker {
 public:
  // An empty `dxc_library` leaves out what needs DXC.
  Checker(const std::string& dxc_library, Progress& progress);

  // But for those whose names start with one of `left_out`.
  RouteList routes_for(uint32_t seed, std::span<const std::string_view> left_out = {}) const;
  std::optional<Finding> check(const Program& program, const RouteList& routes);
  // Whether the finding's route still differs from its witness, or fails as it did.
  bool reproduces(const Program& program, const Finding& finding);

 private:
  struct Outcome;
  Outcome take(const Route& route, const Program& program, std::string_view source);
  Blame blame_dxc(const Program& program, const Outcome& found, const Outcome& expected);
  void run(const Route& route, const Program& program, std::string_view source, Buffers& buffers);

  Progress& progress_;
  Vulkan vulkan_;
  std::optional<Dxc> dxc_;
};

}  // namespace sheen::generate
