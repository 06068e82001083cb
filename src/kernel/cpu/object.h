// From an optimised module to machine code.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "kernel/cpu/machine.h"
#include "kernel/program.h"

namespace sheen::kernel::cpu {

struct Object {
  uint64_t scratch_size = 0;  // What an Entry needs.
  std::string bytes;
};

std::string symbol_of(const std::string& prefix, const ir::EntryPoint& entry);

// Lowers the module, and packetizes it for the machine's registers. Errors are fatal.
Program make_packets(ir::Module& module, const Options& options, const Machine& machine, Diagnostics& diagnostics);

// Of `make_object`.
std::chrono::microseconds guess_compile_time(const ir::Module& module, const IsaInfo& isa);

// The object exports an Entry for each entry point. Errors are fatal.
Object make_object(const ir::Module& module, Program program, const Machine& machine, const Options& options,
                   const std::string& prefix, Diagnostics& diagnostics);

}  // namespace sheen::kernel::cpu
