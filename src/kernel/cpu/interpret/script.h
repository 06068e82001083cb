// A module's packet code as steps.
#pragma once

#include <vector>

#include "kernel/cpu/interpret/step.h"
#include "kernel/cpu/sleef.h"
#include "kernel/program.h"

namespace sheen::kernel::cpu {

// The first cells.
struct ImplicitCells {
  const void* arguments;
  const void* shared;
  const void* tables;
  const void* frame;
  std::array<uint32_t, 3> group_id;
  uint32_t first_slot;
};

struct Script {
  std::vector<Step> steps;
  uint32_t entry = 0;
  std::vector<std::byte> cells;  // As a packet begins: with the constants.
  bool has_phases = false;
  Sleef sleef;
};

Script write_script(const ir::Module& module, const Program& program, const MathsOptions& maths,
                    Diagnostics& diagnostics);

}  // namespace sheen::kernel::cpu
