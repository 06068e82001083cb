// How compiled code is entered.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernel/program.h"

namespace sheen::kernel::cpu {

// The implicit parameters.
struct Launch {
  const Descriptor* arguments = nullptr;
  // Read at each turn of a loop. Once it is not zero, the kernel gives up and returns.
  const void* stop = nullptr;
  // Called for each lane of each `printf`, unless it is null.
  void (*print)(void* sink, uint64_t group, uint32_t thread, uint32_t site, const uint64_t* components) = nullptr;
  void* sink = nullptr;
  Grid grid;
};

// Zeroed memory that is aligned to kMemoryAlignment.
class Scratch {
 public:
  explicit Scratch(size_t size) : lines_(size / kMemoryAlignment + 1) {}

  std::byte* data() { return reinterpret_cast<std::byte*>(lines_.data()); }

 private:
  struct alignas(kMemoryAlignment) Line {
    std::byte bytes[kMemoryAlignment];
  };
  std::vector<Line> lines_;
};

// The bits of MXCSR and of FPCR that flush denormals.
inline constexpr uint32_t kFlushOnX86 = 0x8040;
inline constexpr uint32_t kFlushOnArm = 1U << 24;

// Runs the groups from `first` up to `end`, of which there is at least one, counting along x first. `scratch` is
// aligned to kMemoryAlignment, and holds the group's memory and then the frames.
using Entry = void(const Launch* launch, void* scratch, uint64_t first, uint64_t end);

}  // namespace sheen::kernel::cpu
