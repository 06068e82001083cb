#pragma once

#include <cstdint>

#include "kernel/abi.h"

namespace sheen::kernel::cpu {

enum class Isa : uint8_t { Host, Sse4, Avx2, Avx512, Neon };

struct Options : kernel::Options {
  Isa isa = Isa::Host;
};

}  // namespace sheen::kernel::cpu
