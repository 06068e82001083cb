#include "kernel/cpu/tiers.h"

namespace sheen::kernel::cpu {
namespace {

// A group that has begun in the interpreter ends there, however long it takes. So what compiles quickly does so first.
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
  if (options_.jit == Jit::Never || std::chrono::nanoseconds(interpreted_) + yet_to_interpret < compile_time_) return;
  if (State expected = State::Interpreted; !state_.compare_exchange_strong(expected, State::Compiling)) return;
  Diagnostics diagnostics;
  try {
    compile(diagnostics);
  } catch (const CompileAborted&) {
    fault_ = diagnostics.list()[0].message;
    state_ = State::Failed;
  }
}

}  // namespace sheen::kernel::cpu
