// When each value of a packet's code is computed, for a target that runs a group's packets one after another.
//
// Barriers cut the code into phases. A packet runs until its next barrier and then lets the others catch up, so a
// value that a later phase reads is kept in the packet's frame.
#pragma once

#include <cstdint>
#include <optional>

#include "kernel/program.h"

namespace sheen::kernel {

// How often a value must be computed.
enum class Rate : uint8_t { Dispatch, Group, Packet };

struct Timing {
  Rate rate = Rate::Packet;
  bool is_used = false;
  // How many instructions a later phase would need to compute it again, if that is better than saving it.
  std::optional<uint8_t> repeat_cost;
  uint32_t phase = 0;            // No barrier can run between two instructions of one phase.
  std::optional<uint32_t> slot;  // In the frame. A variable lives there; any other value is saved there.
};

// Whether the packets of a group must wait for one another at this instruction.
bool ends_phase(const ir::Module& module, const Program& program, const ir::Instruction& instruction);

// Makes room in the program's frame.
Table<ir::ValueId, Timing> schedule(const ir::Module& module, const ir::Code& code, Program& program);

}  // namespace sheen::kernel
