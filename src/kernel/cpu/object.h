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

std::string symbol_of(const std::string& prefix, const ir::EntryPoint& entry);

// The object exports an Entry for each entry point. Errors are fatal.
Object make_object(ir::Module& module, const Options& options, const std::string& prefix, bool runs_here,
                   Diagnostics& diagnostics);

}  // namespace sheen::kernel::cpu
