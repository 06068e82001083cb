// How `promote_variables` divides a function's variables.
//
// A variable is a tree that branches only where the code stores to less than the whole, so a struct that is only ever
// assigned whole stays one value. Each leaf is either a *slot*, which holds a value, or stays in memory.
#pragma once

#include <vector>

#include "ir/module.h"

namespace sheen::passes {

using PartId = Id<struct Part>;

struct Part {
  ir::TypeId type;  // Declared.
  PartId parent;
  PartId first_child;
  bool is_stored_in_part = false;
  bool is_indexed = false;  // An array, by a varying index.
  bool escapes = false;
  // The slots at or under this part are numbered together.
  uint32_t first_slot = 0;
  uint32_t end_slot = 0;

  bool stays_in_memory() const { return escapes || (is_indexed && is_stored_in_part); }
  bool is_split() const { return is_stored_in_part && first_child && !stays_in_memory(); }
  PartId child(uint32_t index) const { return PartId{first_child.index + index}; }
};

// Where a pointer points: at a part, or else somewhere inside it.
struct PartPointer {
  PartId part;  // None unless the pointer comes from a `variable`.
  bool is_whole = false;
};

struct Slot {
  ir::TypeId type;
  ir::ValueId variable;
  uint32_t last_read = 0;  // A position in the code.
};

class VariableParts {
 public:
  VariableParts(const ir::Module& module, const ir::Code& code);

  bool divides_anything() const { return divides_anything_; }
  uint32_t part_count() const { return parts_.size(); }
  const Part& operator[](PartId id) const { return parts_[id]; }
  PartPointer place_of(ir::ValueId pointer) const {
    return ir::is_local(pointer) ? places_[pointer.index] : PartPointer{};
  }
  const std::vector<Slot>& slots() const { return slots_; }
  // The slots of outer variables that a region stores to.
  std::span<const uint32_t> stored_in(ir::ValueId label) const {
    const Range range = stored_ranges_[label.index];
    return std::span(stored_).subspan(range.first, range.count);
  }

 private:
  struct Range {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  void find_uses();
  PartPointer descend(const ir::Instruction& access);
  void mark_stored(PartPointer place);
  void find_slots();
  void number_slots(PartId id, ir::ValueId variable);
  void note_access(ir::ValueId id, const ir::Instruction& instruction, std::vector<uint32_t>& log);
  void close_region(ir::ValueId label, std::vector<uint32_t>& log);

  const ir::Module& module_;
  const ir::Code& code_;
  Table<PartId, Part> parts_;
  std::vector<PartPointer> places_;
  std::vector<Slot> slots_;
  std::vector<ir::ValueId> listed_for_;  // By slot: the last region that listed it.
  std::vector<Range> stored_ranges_;
  std::vector<uint32_t> stored_;
  bool divides_anything_ = false;
};

}  // namespace sheen::passes
