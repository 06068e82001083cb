// A function's instructions: one flat list, in which regions nest like brackets.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/arena.h"
#include "base/flags.h"
#include "base/id.h"
#include "base/source.h"
#include "ir/ops.h"
#include "ir/types.h"

namespace sheen::ir {

// An instruction's position in its function or, with the top bit set, a constant of the module. Constants keep their
// ids when code is copied, and so does the absent operand, which is neither.
using ValueId = Id<struct Instruction>;
inline constexpr uint32_t kConstantBit = 1U << 31;
constexpr bool is_local(ValueId value) { return value.index < kConstantBit; }
constexpr bool is_constant(ValueId value) { return value && !is_local(value); }

using Values = std::span<const ValueId>;

// A SourceLoc's offset or, with the top bit set, a row of Module::inlined_locations.
struct Location {
  static constexpr uint32_t kInlinedBit = 1U << 31;
  uint32_t bits = 0;

  bool is_inlined() const { return bits >= kInlinedBit; }
  bool operator==(const Location&) const = default;
};

enum class InstructionFlag : uint8_t {
  Precise,          // Allows exact rewrites only.
  Unroll,           // loop
  DontUnroll,       // loop
  Oversized,        // loop: too large to unroll
  Flatten,          // if, switch
  Branch,           // if, switch
  Coherent,         // heap_handle: `globallycoherent`
  ReorderCoherent,  // heap_handle
  Unorm,            // heap_handle
  Snorm,            // heap_handle
  Half,             // heap_handle
};
using InstructionFlags = Flags<InstructionFlag, uint16_t>;

constexpr Normalization normalization_of(InstructionFlags flags) {
  if (flags.has(InstructionFlag::Half)) return Normalization::Half;
  if (flags.has(InstructionFlag::Unorm)) return Normalization::Unorm;
  return flags.has(InstructionFlag::Snorm) ? Normalization::Snorm : Normalization::None;
}

// Cheap to copy, and its operands stay where they are while the code grows.
struct Instruction {
  Op op = Op::Nop;
  InstructionFlags flags;
  TypeId type = kVoid;  // Always a value type.
  Location location;
  uint32_t count = 0;
  ValueId* first = nullptr;

  std::span<ValueId> operands() const { return {first, count}; }
  ValueId operator[](uint32_t i) const {
    assert(i < count);
    return first[i];
  }
};
static_assert(sizeof(Instruction) == 24);

using ScopeId = Id<struct DebugScope>;
using VariableId = Id<struct DebugVariable>;

// One dimension of a flat array that holds every so many of a variable's leaves.
struct Stride {
  uint32_t count;
  uint32_t leaves;
};

// Says what `count` leaves of a source variable, from `first` on, hold until another note speaks of them. See debug.h.
struct Note {
  ValueId before;  // The instruction that follows it.
  VariableId variable;
  uint32_t first = 0;
  uint32_t count = 1;
  ValueId value;        // None if they are not known. A pointer is their home: they are whatever is stored there.
  uint32_t offset = 0;  // The first of the value's leaves that is meant.
  Location location;
  std::span<const Stride> strides;  // Of a home that spreads them out; the outermost first.
};

struct Code {
  Table<ValueId, Instruction> instructions;
  Arena operands;
  std::vector<Note> notes;  // In order. There are none without debug information.

  uint32_t size() const { return instructions.size(); }
  IdRange<ValueId> ids() const { return instructions.ids(); }
  Instruction& operator[](ValueId id) { return instructions[id]; }
  const Instruction& operator[](ValueId id) const { return instructions[id]; }
};

}  // namespace sheen::ir
