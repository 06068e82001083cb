#include "driver/observer.h"

#include <algorithm>
#include <chrono>

#include "ir/text.h"
#include "ir/verify.h"

namespace sheen::driver {
namespace {

uint64_t now() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

}  // namespace

Observer::Observer(const Options& options, CompileResult& result, Diagnostics& diagnostics, const SourceMap& sources,
                   Probe* probe)
    : options_(options),
      result_(result),
      diagnostics_(diagnostics),
      sources_(sources),
      probe_(probe),
      phase_start_(options.times_passes ? now() : 0) {}

void Observer::after_phase(std::string_view name) {
  if (!options_.times_passes) return;
  const uint64_t elapsed = now() - phase_start_;
  const auto known = std::ranges::find(result_.phases, name, &PhaseTime::name);
  (known != result_.phases.end() ? *known : result_.phases.emplace_back(PhaseTime{std::string(name)})).nanoseconds +=
      elapsed;
  phase_start_ = now();
}

void Observer::after_pass(std::string_view name, ir::Module& module) {
  after_phase(name);
  if (diagnostics_.has_errors()) return;
  if (probe_ != nullptr && name == kAfterLowering) probe_->after_lowering(module, sources_, diagnostics_);
  if (probe_ != nullptr && name == "legalize_resources")
    std::exchange(probe_, nullptr)->after_legalizing(module, sources_);
  if (std::ranges::any_of(options_.print_after, [&](const std::string& it) { return it == name || it == "all"; })) {
    result_.text += format("// After {}\n{}", name, ir::print(module));
  }
  if (options_.verifies_ir) {
    const std::string fault = ir::verify(module);
    if (!fault.empty()) diagnostics_.fatal({}, "{} {}: {}", kInvalidIr, name, fault);
  }
  if (options_.reparses_ir) {
    const std::string text = ir::print(module, {.locations = true});
    module = {};
    if (!ir::parse(text, {}, module, diagnostics_)) diagnostics_.fatal({}, "the IR is invalid as text after {}", name);
  }
  if (options_.times_passes) phase_start_ = now();
}

std::string Observer::time_report() const {
  constexpr double kNanosecondsPerMillisecond = 1e6;
  const auto row = [](std::string_view name, uint64_t nanoseconds) {
    return format("{:9.3f} ms  {}\n", static_cast<double>(nanoseconds) / kNanosecondsPerMillisecond, name);
  };
  std::string text;
  uint64_t total = 0;
  for (const PhaseTime& phase : result_.phases) {
    text += row(phase.name, phase.nanoseconds);
    total += phase.nanoseconds;
  }
  return text + row("total", total);
}

}  // namespace sheen::driver
