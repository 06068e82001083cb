// A lifted shader, decoded for the machine: a step for each instruction, and a register for each component.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/diagnostics.h"
#include "compare/world.h"
#include "ir/module.h"

namespace sheen::compare {

inline constexpr uint32_t kPlaceRegisters = sizeof(Place) / sizeof(uint64_t);

// Registers in a row. An absent operand has none.
struct Operand {
  uint32_t first = 0;
  uint32_t count = 0;
  ir::Scalar scalar = ir::Scalar::U32;
};

struct Step {
  ir::Op op = ir::Op::Nop;
  bool is_precise = false;
  bool is_arithmetic = false;
  bool waits = false;                  // For the other lanes that may come here.
  bool never_ends = false;             // A `continue`, after which no turn can leave its loop.
  ir::Space space = ir::Space::Local;  // Of the first operand, if it is a pointer.
  Operand result;                      // Of a jump or a loop, the results or parameters that it sets.
  std::span<const Operand> operands;   // Without a label.
  uint32_t target = 0;                 // Where a jump goes; an `else`; the next `case`.
  uint32_t position = 0;               // Lanes that wait at an earlier one go on first.
};

// A register's value before the thread starts.
struct Preset {
  uint32_t index = 0;
  uint64_t bits = 0;
  ir::Scalar scalar = ir::Scalar::U32;
  bool is_undefined = false;
  bool is_precise = false;  // A precise step reads it.
};

struct Program {
  const ir::Module* module = nullptr;
  const ir::Code* code = nullptr;  // A step has its instruction's index.
  std::vector<Step> steps;
  std::vector<Operand> operands;
  std::vector<Preset> presets;
  std::vector<Wish> wishes;                 // By register.
  std::vector<bool> holds_halves;           // By register: two in a word, if it is an integer.
  std::vector<uint64_t> tables;             // The cells of the space Constant.
  std::vector<const ir::Global*> varyings;  // By owner.
  uint32_t register_count = 0;
  uint32_t local_cells = 0;
  uint32_t shared_cells = 0;
  uint32_t discard_owner = 0;
  bool cooperates = false;  // Whether threads see one another, other than through resources.
  bool has_quads = false;
  bool discards = false;
  bool has_endless_loop = false;

  const ir::EntryPoint& entry() const { return module->entry_points[0]; }
};

// The module and the reflection must outlive the program. What the machine cannot run is a fatal error.
Program decode(ir::Module& module, const reflection::Module& reflection, Owners& owners, Diagnostics& diagnostics);

// Fills `wishes`, `holds_halves` and each preset's `is_precise`, and drops each step that nothing needs.
void trace_uses(Program& program);
// Fills `has_endless_loop` and each step's `never_ends`.
void find_endless_loops(Program& program);

}  // namespace sheen::compare
