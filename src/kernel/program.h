// The steps from an optimised module to the code that a target emits, and what they learn on the way.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "kernel/abi.h"
#include "kernel/print.h"

namespace sheen::kernel {

inline constexpr uint32_t kQuadSize = 4;
inline constexpr uint32_t kMemoryAlignment = 64;  // Of the group's memory, the frames and the tables.

// OpenCL has maths functions of its own, several address spaces, and functions with parameters. It may lack doubles.
enum class Platform : uint8_t { Cpu, OpenCl };

struct Program {
  Platform platform = Platform::Cpu;
  std::vector<Binding> bindings;
  std::array<uint32_t, 3> threads{1, 1, 1};
  uint32_t wave_size = 0;
  uint32_t cooperating_lanes = 1;  // How many neighbours see one another's values: one, a quad or a wave.
  bool flushes_denormals = false;  // Asks the target for that mode. The code has no doubles that it could harm.
  uint32_t shared_size = 0;        // In bytes.
  std::vector<uint8_t> tables;     // A null descriptor, then the constant arrays.
  std::vector<PrintSite> prints;

  uint32_t lanes = 1;       // Of a packet.
  uint32_t frame_size = 0;  // In bytes, for each packet. An OpenCL export's frame holds its call buffer.

  uint32_t thread_count() const { return threads[0] * threads[1] * threads[2]; }
  uint32_t packet_count() const { return (thread_count() + lanes - 1) / lanes; }
};

// Whether it has wave operations, quad operations or derivatives.
bool has_cooperating_threads(const ir::Module& module);
// As Options::wave_size says.
uint32_t choose_wave_size(const ir::EntryPoint& entry, uint32_t asked, Diagnostics& diagnostics);

// Leaves one thread's code with no resource, varying, groupshared variable or table: it has implicit parameters and
// guarded accesses to addresses instead. Needs scalar code and flat memory, with the built-in library linked.
Program lower(ir::Module& module, const Options& options, Diagnostics& diagnostics, Platform platform = Platform::Cpu);

// Turns one thread's code into a packet's: control flow and uniform values are scalar, and the rest are vectors of
// `program.lanes`. A wave is a packet. Without wave operations, a packet is as wide as pays best.
// A function that is called takes its lanes' mask.
void packetize(ir::Module& module, Program& program, uint32_t register_lanes, Diagnostics& diagnostics);
// Likewise, to exactly that many lanes.
void packetize_as(ir::Module& module, Program& program, uint32_t lanes, Diagnostics& diagnostics);

// The code after `lower` or `packetize`, for reading.
std::string print_code(const ir::Module& module);

// Checks what `packetize` leaves. Gives the first fault, or nothing.
std::string verify_packets(const ir::Module& module, const Program& program);

}  // namespace sheen::kernel
