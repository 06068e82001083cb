// Compiles a compute shader for this machine, and runs it over host memory.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "kernel/cpu/options.h"

namespace sheen::kernel::cpu {

struct Dispatch {
  Grid grid;
  std::span<const Descriptor> arguments;  // One for each binding, in order.
  uint32_t thread_count = 0;              // Zero uses every core.
  std::chrono::milliseconds timeout{10'000};
};

struct DispatchResult {
  enum class Status : uint8_t { Finished, TimedOut, Refused };

  Status status = Status::Finished;
  std::string error;                 // Why it did not finish.
  std::vector<std::string> printed;  // One for each `printf`: by group, then by thread, then as they ran.
  bool is_print_truncated = false;
};

class Kernel {
 public:
  // Takes a module that `driver::optimize` has prepared for Target::Cpu, and uses up its code. The module must outlive
  // the kernel. Gives nothing after reporting an error.
  static std::unique_ptr<Kernel> compile(ir::Module& module, const Options& options, Diagnostics& diagnostics);

  virtual ~Kernel() = default;

  virtual std::span<const Binding> bindings() const = 0;
  virtual uint32_t wave_size() const = 0;
  // Whether it is machine code yet.
  virtual bool is_compiled() const = 0;
  // Any number of threads may call this at once.
  virtual DispatchResult dispatch(const Dispatch& dispatch) const = 0;
};

}  // namespace sheen::kernel::cpu
