#include "kernel/cpu/tiers.h"

namespace sheen::kernel::cpu {
namespace {

// What compiles this quickly is never interpreted.
constexpr std::chrono::milliseconds kUnnoticedWait{30};

}  // namespace

Tiers::Tiers(ir::Module& module, const Options& options, Diagnostics& diagnostics)
    : module_(module),
      options_(options),
      machine_(options.isa, true, diagnostics),
      program_(make_packets(module, options, machine_, diagnostics)),
      compile_time_(guess_compile_time(module, machine_.isa())) {
  if (options.jit == Jit::Always || (options.jit == Jit::Auto && compile_time_ <= kUnnoticedWait)) {
    compile(diagnostics);
  } else {
    script_ = write_script(module, program_, {machine_.isa(), options.is_ieee_strict}, diagnostics);
  }
}

void Tiers::compile(Diagnostics& diagnostics) {
  native_code_.emplace(module_, program_, machine_, options_, diagnostics);
  state_ = State::Compiled;
}

void Tiers::consider_compiling(std::chrono::duration<double> yet_to_interpret) {
  const auto all_told = std::chrono::nanoseconds(interpreted_) + yet_to_interpret;
  if (options_.jit != Jit::Never && all_told >= compile_time_) compile_once();
}

std::chrono::steady_clock::time_point Tiers::deadline() const {
  using Clock = std::chrono::steady_clock;
  return options_.jit == Jit::Never ? Clock::time_point::max() : Clock::now() + compile_time_;
}

void Tiers::wait_for_compiling() {
  compile_once();
  state_.wait(State::Compiling);
}

void Tiers::compile_once() {
  if (State expected = State::Interpreted; !state_.compare_exchange_strong(expected, State::Compiling)) return;
  Diagnostics diagnostics;
  try {
    compile(diagnostics);
  } catch (const CompileAborted&) {
    fault_ = diagnostics.list()[0].message;
    state_ = State::Failed;
  }
  state_.notify_all();
}

}  // namespace sheen::kernel::cpu
