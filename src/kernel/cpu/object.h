// From an optimised module to machine code.
#pragma once

#include <cstdint>
#include <string>

#include "kernel/cpu/options.h"
#include "kernel/program.h"

namespace sheen::kernel::cpu {

struct Object {
  Program program;
  uint64_t scratch_size = 0;  // What an Entry needs.
  std::string bytes;
};

// The object exports one Entry, of the given name. Errors are fatal.
Object make_object(ir::Module& module, const Options& options, const std::string& symbol, bool runs_here,
                   Diagnostics& diagnostics);

}  // namespace sheen::kernel::cpu
