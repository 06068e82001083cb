#pragma once

#include <cstdint>

#include "kernel/abi.h"

namespace sheen::kernel::cpu {

enum class Isa : uint8_t { Host, Sse4, Avx2, Avx512, Neon };

// When a kernel that runs in this process becomes machine code. Until then it is interpreted.
enum class Jit : uint8_t { Auto, Always, Never };

struct Options : kernel::Options {
  Isa isa = Isa::Host;
  Jit jit = Jit::Auto;
};

}  // namespace sheen::kernel::cpu
