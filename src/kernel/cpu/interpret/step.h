// What the interpreter runs: a row of steps, each of which does one operation for all of a packet's lanes.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ir/module.h"
#include "kernel/cpu/launch.h"

namespace sheen::kernel::cpu {

struct Step;

// Where a value lies among its packet's bytes. A bool takes 32 bits, which are all set if it is true.
using Cell = uint32_t;

// A group that takes too long is abandoned, to be run again as machine code, unless others may have seen its work.
struct Attempt {
  std::chrono::steady_clock::time_point deadline;
  uint32_t turns = 0;  // Of loops.
  bool is_visible = false;
  bool is_abandoned = false;
};

struct Packet {
  std::byte* cells = nullptr;
  const Step* steps = nullptr;
  const Launch* launch = nullptr;
  Attempt* attempt = nullptr;
  uint64_t group = 0;
  const Step* resume = nullptr;  // After the barrier that it waits at.
};

// Gives the next step, or null to stop.
using Action = const Step*(const Step& step, Packet& packet);

struct Step {
  Action* action = nullptr;
  uint32_t count = 1;  // Of components.
  Cell result = 0;     // Or the index of the step that it goes to.
  std::array<uint32_t, 7> operands{};
};

inline void run_from(const Step* step, Packet& packet) {
  while (step != nullptr) step = step->action(*step, packet);
}

template <class T>
T component(const std::byte* vector, size_t i = 0) {
  T value;
  std::memcpy(&value, vector + i * sizeof value, sizeof value);
  return value;
}
template <class T>
void set_component(std::byte* vector, size_t i, T value) {
  std::memcpy(vector + i * sizeof value, &value, sizeof value);
}

// Calls `choose` with an unsigned integer as wide as the scalar.
template <class Choose>
Action* by_width(ir::Scalar scalar, Choose choose) {
  const uint32_t bits = ir::info(scalar).bits;
  return bits == 16 ? choose(uint16_t{}) : bits == 32 ? choose(uint32_t{}) : choose(uint64_t{});
}

// arithmetic.cpp. Halves are only converted: they are computed with as floats.

// A componentwise operation whose last operand is a `from`, and whose result is a `to`.
Action* arithmetic_action(ir::Op op, ir::Scalar from, ir::Scalar to);
// Operands: one float or two, and the cell of a function's address.
Action* function_action(uint32_t arity);

// lanes.cpp. The comments list the operands, which are cells unless they are `numbers`.

Action copy_bytes;                        // `count` bytes of a cell
Action* splat_action(ir::Scalar scalar);  // scalar
Action* pick_action(ir::Scalar scalar);   // two vectors, indices into both; number: the length of each
Action any_lane, all_lanes, first_lane;   // mask
Action mask_bits;                         // mask; number: the first lane
// These take address, offset, mask, value, expected; numbers: whether each lane has its own address, the ir::Op.
Action* load_action(ir::Scalar scalar, bool is_scattered);
Action* store_action(ir::Scalar scalar, bool is_scattered);
Action* atomic_action(ir::Scalar scalar);
Action print_lanes;  // mask, threads, the arguments' cells; numbers: how many there are, the site

}  // namespace sheen::kernel::cpu
