#include "tests/generate/routes/routes.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <ctime>

#include "base/format.h"
#include "sheen/compile.h"
#include "sheen/validate.h"

namespace sheen::generate {
namespace {

std::string compile_with_sheen(std::string_view source, std::span<const std::string_view> options) {
  MemoryFiles none;
  CompileResult result = compile_source(source, options, none);
  if (!result.succeeded) throw Fault(result.diagnostics);
  return std::move(result.object);
}

// A compiler may change the sign of a zero, and a record may hold a float in any place. The results hold none.
bool are_alike(const Buffer& a, const Buffer& b, size_t offset) {
  const auto is_zero = [&](const Buffer& it) { return it.bytes[offset] == 0 && (it.bytes[offset + 1] & 0x7f) == 0; };
  return std::memcmp(&a.bytes[offset], &b.bytes[offset], 2) == 0 ||
         (a.kind == BufferKind::Records && is_zero(a) && is_zero(b));
}

std::string first_difference(const Buffers& found, const Buffers& expected) {
  for (size_t i = 0; i < found.size(); ++i) {
    for (size_t offset = 0; offset < found[i].bytes.size(); offset += 2) {
      if (are_alike(found[i], expected[i], offset)) continue;
      offset -= offset % sizeof(uint32_t);
      const auto word = [&](const Buffer& buffer) {
        uint32_t bits = 0;
        std::memcpy(&bits, &buffer.bytes[offset], sizeof bits);
        return bits;
      };
      return format("byte {} of {} is {:#x}, not {:#x}", offset, found[i].name, word(found[i]), word(expected[i]));
    }
  }
  return {};
}

// The first error, without the places and the numbers that change as a program shrinks.
std::string kind_of(std::string_view fault) {
  if (const size_t error = fault.find("error: "); error != fault.npos) fault.remove_prefix(error);
  std::string kind(fault.substr(0, fault.find('\n')));
  std::erase_if(kind, [](unsigned char letter) { return std::isdigit(letter) != 0; });
  return kind;
}

}  // namespace

struct Checker::Outcome {
  Buffers buffers;
  std::optional<std::string> fault;

  bool agrees_with(const Outcome& other) const {
    return !fault && !other.fault && first_difference(buffers, other.buffers).empty();
  }
  std::string kind() const { return fault ? kind_of(*fault) : "other values"; }
};

Checker::Checker(const std::string& dxc_library, Progress& progress) : progress_(progress) {
  if (!dxc_library.empty()) dxc_.emplace(dxc_library);
}

RouteList Checker::routes_for(uint32_t seed, std::span<const std::string_view> left_out) const {
  RouteList routes;
  for (const Route& route : kRoutes) {
    if (seed % route.period != route.remainder || (route.target == Target::DxilOfDxc && !dxc_)) continue;
    if (std::ranges::none_of(left_out, [&](std::string_view it) { return route.name.starts_with(it); }))
      routes.push_back(&route);
  }
  return routes;
}

void Checker::run(const Route& route, const Program& program, std::string_view source, Buffers& buffers) {
  std::vector<std::string_view> options(program.options.begin(), program.options.end());
  options.insert(options.end(), {route.level, "-no-warnings"});
  // Only on the CPU is it a real call.
  if (route.target <= Target::MachineCode) options.emplace_back("-DOUTLINED=[noinline]");
  const uint32_t wave_size = vulkan_.wave_size();
  switch (route.target) {
    case Target::Interpreted:
    case Target::MachineCode:
      options.insert(options.end(), {"--jit", route.target == Target::MachineCode ? "always" : "never"});
      return run_kernel("program.hlsl", source, options, wave_size, buffers);
    case Target::Dxil: {
      options.emplace_back("--verify-ir");
      const std::string container = compile_with_sheen(source, options);
      if (const ValidateResult result = validate(container); !result.succeeded) throw Fault(result.diagnostics);
      if (dxc_) dxc_->validate(container);
      return run_dxil(container, wave_size, buffers);
    }
    case Target::Spirv:
    case Target::SpirvOfDxc:
      options.insert(options.end(),
                     {"-spirv", "-fvk-use-dx-layout",
                      route.level == "-Od" ? "-fspv-target-env=vulkan1.1" : "-fspv-target-env=vulkan1.3"});
      return vulkan_.run(
          route.target == Target::Spirv ? compile_with_sheen(source, options) : dxc_->compile(source, options),
          buffers);
    case Target::DxilOfDxc: return run_dxil(dxc_->compile(source, options), wave_size, buffers);
  }
}

Checker::Outcome Checker::take(const Route& route, const Program& program, std::string_view source) {
  progress_.route = &route;
  const std::clock_t start = std::clock();
  Outcome outcome{program.buffers};
  try {
    run(route, program, source, outcome.buffers);
  } catch (const Fault& fault) {
    outcome.fault = fault.what();
  }
  progress_.seconds[&route - kRoutes] += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  return outcome;
}

// An error with a place is about the source, so there Sheen may be wrong to take it.
Blame Checker::blame_dxc(const Program& program, const Outcome& found, const Outcome& expected) {
  if (found.fault) return found.fault->starts_with("error: ") ? Blame::DxcBreaksDown : Blame::Open;
  static constexpr std::pair<Route, Blame> kSecondOpinions[] = {
      {{"dxc-Od", Target::DxilOfDxc, "-Od"}, Blame::DxcOptimizer},
      {{"dxc-spirv", Target::SpirvOfDxc, "-O3"}, Blame::DxcBackEnd},
  };
  for (const auto& [route, blame] : kSecondOpinions) {
    progress_.route = &route;  // A crash here shows nothing of the first build, so it is a failure.
    Outcome other{program.buffers};
    try {
      run(route, program, program.source(), other.buffers);
    } catch (const Fault& fault) {
      other.fault = fault.what();
    }
    if (other.agrees_with(expected)) return blame;
  }
  return Blame::Open;
}

std::optional<Finding> Checker::check(const Program& program, const RouteList& routes) {
  if (routes.empty()) throw Fault("no route is left");
  const std::string source = program.source();
  std::vector<Outcome> outcomes;
  for (const Route* route : routes) outcomes.push_back(take(*route, program, source));
  const auto votes = [&](const Outcome& one) {
    return std::ranges::count_if(outcomes, [&](const Outcome& other) { return other.agrees_with(one); });
  };
  const auto majority = std::ranges::max_element(outcomes, {}, votes);
  std::optional<Finding> finding;
  for (size_t i = 0; i < routes.size(); ++i) {
    const Outcome& outcome = outcomes[i];
    if (outcome.agrees_with(*majority)) continue;
    if (!finding)
      finding = {routes[i], majority->fault ? nullptr : routes[majority - outcomes.begin()], outcome.kind()};
    const std::string wrong = outcome.fault ? *outcome.fault : first_difference(outcome.buffers, majority->buffers);
    if (finding->route->target == Target::DxilOfDxc) finding->blame = blame_dxc(program, outcome, *majority);
    finding->report += format("{}: {}\n", routes[i]->name, wrong.substr(0, wrong.find('\n', wrong.find("error: "))));
  }
  return finding;
}

bool Checker::reproduces(const Program& program, const Finding& finding) {
  const std::string source = program.source();
  const Outcome expected = finding.witness != nullptr ? take(*finding.witness, program, source) : Outcome{};
  if (expected.fault) return false;
  const Outcome found = take(*finding.route, program, source);
  return found.kind() == finding.kind && (found.fault || !found.agrees_with(expected));
}

}  // namespace sheen::generate
