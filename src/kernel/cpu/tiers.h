// A kernel's two forms: a script, which is ready at once, and machine code, which is made when it would pay.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>

#include "kernel/cpu/interpret/script.h"
#include "kernel/cpu/native_code.h"

namespace sheen::kernel::cpu {

class Tiers {
 public:
  // Packetizes the module, which must outlive this. Errors are fatal.
  Tiers(ir::Module& module, const Options& options, Diagnostics& diagnostics);

  const Program& program() const { return program_; }
  // Only while there is no native code.
  const Script& script() const { return script_; }
  const NativeCode* native_code() const { return state_ == State::Compiled ? &*native_code_ : nullptr; }
  // Why `consider_compiling` failed, if it did.
  std::string_view fault() const { return state_ == State::Failed ? fault_ : std::string_view(); }

  // Any thread may call these. One compiles, once interpreting looks the slower way, and the others carry on.
  void add_interpreted(std::chrono::nanoseconds time) { interpreted_ += time.count(); }
  void consider_compiling(std::chrono::duration<double> yet_to_interpret);
  // When a group that begins now should stop being interpreted.
  std::chrono::steady_clock::time_point deadline() const;
  // Returns when there is native code, or a fault.
  void wait_for_compiling();

 private:
  enum class State : uint8_t { Interpreted, Compiling, Compiled, Failed };

  void compile(Diagnostics& diagnostics);
  void compile_once();

  const ir::Module& module_;
  Options options_;
  Machine machine_;
  Program program_;
  std::chrono::microseconds compile_time_;  // A guess.
  Script script_;
  std::atomic<int64_t> interpreted_ = 0;  // In nanoseconds.
  std::atomic<State> state_ = State::Interpreted;
  std::optional<NativeCode> native_code_;
  std::string fault_;
};

}  // namespace sheen::kernel::cpu
