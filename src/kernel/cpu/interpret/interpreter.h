// Runs a kernel's groups without compiling it.
#pragma once

#include <vector>

#include "kernel/cpu/interpret/script.h"

namespace sheen::kernel::cpu {

// One for each thread.
class Interpreter {
 public:
  Interpreter(const Script& script, const Program& program);

  // Gives false if it gave up at the deadline, having had no effect.
  bool run_group(const Launch& launch, uint64_t group, std::chrono::steady_clock::time_point deadline);

 private:
  void start(uint32_t packet, const Launch& launch, uint64_t group);
  std::byte* memory_of(uint32_t packet);

  const Script& script_;
  const Program& program_;
  std::vector<Packet> packets_;  // Without barriers, they take turns with one.
  size_t packet_size_;           // Its cells, then its frame.
  Attempt attempt_;
  Scratch shared_;
  Scratch memory_;
};

}  // namespace sheen::kernel::cpu
