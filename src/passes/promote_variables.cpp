// Copies the code while following each slot's value. A region carries the slots that it stores to as extra results or
// parameters; the builder drops those on which every exit agrees.
#include <algorithm>

#include "ir/rewriter.h"
#include "passes/passes.h"
#include "passes/promoted_notes.h"
#include "passes/region_ends.h"
#include "passes/variable_parts.h"

namespace sheen::passes {
namespace {

using namespace ir;

class Promoter {
 public:
  Promoter(Module& module, const Code& source, const VariableParts& parts)
      : module_(module),
        source_(source),
        parts_(parts),
        ends_(source),
        builder_(module, source.size()),
        rewriter_(builder_, source),
        values_(parts.slots().size()),
        addresses_(parts.part_count()) {
    if (!source.notes.empty()) notes_.emplace(builder_, rewriter_, source, parts, values_, addresses_);
  }

  Code run(TypeId result) {
    for (const ValueId id : source_.ids()) {
      const Instruction& instruction = source_[id];
      if (notes_) notes_->copy_before(id);
      if (info(instruction.op).effect == Effect::Control) {
        rewriter_.adopt(instruction);
        follow_control(id, instruction);
      } else if (builder_.is_reachable() && !follow_memory(id, instruction)) {
        rewriter_.copy(id);
      }
    }
    return builder_.finish(result);
  }

 private:
  struct Region {
    ValueId label;
    uint32_t first_saved;  // In `saved_`: what its stored slots held before it.
    uint32_t loop;         // The position of the innermost loop around it, or zero.
  };

  // Memory.

  bool follow_memory(ValueId id, const Instruction& instruction) {
    const bool makes_pointer = instruction.op == Op::Variable || instruction.op == Op::Access;
    if (!makes_pointer && instruction.op != Op::Load && instruction.op != Op::Store) return false;
    const PartPointer place = parts_.place_of(makes_pointer ? id : instruction[0]);
    if (!place.part || (parts_[place.part].stays_in_memory() && !(makes_pointer && place.is_whole))) return false;
    rewriter_.adopt(instruction);
    if (makes_pointer) {
      if (instruction.op == Op::Variable) declare(place.part);
      rewriter_.set(id, addresses_[place.part]);
    } else if (instruction.op == Op::Load) {
      ValueId value = read(place.part);
      for (const ValueId index : path_to(instruction[0])) value = builder_.extract(value, index);
      rewriter_.set(id, value);
    } else {
      const ValueId value = rewriter_[instruction[1]];
      write(place.part, place.is_whole ? value : insert(read(place.part), path_to(instruction[0]), value));
    }
    return true;
  }

  // The indices that lead from a pointer's part to the pointer.
  ValueList path_to(ValueId pointer) const {
    ValueList path;
    for (; !parts_.place_of(pointer).is_whole; pointer = source_[pointer][0])
      path.push_back(rewriter_[source_[pointer][1]]);
    std::reverse(path.begin(), path.end());
    return path;
  }

  // `whole`, a vector or matrix, with `value` at `path`.
  ValueId insert(ValueId whole, Values path, ValueId value) {
    if (path.empty()) return value;
    ValueList pieces = builder_.parts(whole);
    for (uint32_t i = 0; i < pieces.size(); ++i) {
      if (is_local(path[0])) {
        const ValueId is_chosen = builder_.compare(Op::Eq, path[0], module_.u32(i));
        pieces[i] = builder_.select(is_chosen, insert(pieces[i], path.subspan(1), value), pieces[i]);
      } else if (path[0] == module_.u32(i)) {
        pieces[i] = insert(pieces[i], path.subspan(1), value);
      }
    }
    return builder_.construct(builder_.type_of(whole), pieces);
  }

  uint32_t child_count(const Part& part) const { return module_.types[part.type].count; }

  void declare(PartId id) {
    const Part& part = parts_[id];
    if (part.stays_in_memory()) {
      addresses_[id] = builder_.variable(part.type);
    } else if (part.is_split()) {
      for (uint32_t i = 0; i < child_count(part); ++i) declare(part.child(i));
    } else {
      values_[part.first_slot] = {};
    }
  }

  ValueId read(PartId id) {
    const Part& part = parts_[id];
    if (part.stays_in_memory()) return builder_.load(addresses_[id]);
    if (!part.is_split()) return value_of(part.first_slot);
    ValueList pieces;
    for (uint32_t i = 0; i < child_count(part); ++i) pieces.push_back(read(part.child(i)));
    return builder_.construct(module_.types.value_type(part.type), pieces);
  }

  void write(PartId id, ValueId value) {
    const Part& part = parts_[id];
    if (part.stays_in_memory()) {
      builder_.store(addresses_[id], value);
    } else if (part.is_split()) {
      const ValueList pieces = builder_.parts(value);
      for (uint32_t i = 0; i < pieces.size(); ++i) write(part.child(i), pieces[i]);
    } else {
      values_[part.first_slot] = value;
      if (notes_) notes_->assign(part.first_slot, value);
    }
  }

  ValueId value_of(uint32_t slot) {
    if (!values_[slot]) values_[slot] = module_.undefined(parts_.slots()[slot].type);
    return values_[slot];
  }

  // Control flow.

  bool is_carried(const Region& region, bool to_start, uint32_t index) const {
    const Slot& slot = parts_.slots()[index];
    return slot.last_read > (to_start ? region.label : ends_[region.label]).index || slot.variable.index < region.loop;
  }

  // Calls `visit` on each slot that a region's breaks carry or, `to_start`, that a loop's parameters do.
  template <class Visit>
  void for_each_carried(const Region& region, bool to_start, Visit visit) {
    for (const uint32_t slot : parts_.stored_in(region.label)) {
      if (is_carried(region, to_start, slot)) visit(slot);
    }
  }

  ValueList with_carried(const Instruction& instruction, const Region& region, bool to_start) {
    ValueList values;
    for (const ValueId operand : instruction.operands().subspan(1)) values.push_back(rewriter_[operand]);
    for_each_carried(region, to_start, [&](uint32_t slot) { values.push_back(value_of(slot)); });
    return values;
  }

  // Takes the slots' values from the end of `values`.
  void receive(const Region& region, bool to_start, Values values) {
    size_t next = values.size();
    for_each_carried(region, to_start, [&](uint32_t) { --next; });
    for_each_carried(region, to_start, [&](uint32_t slot) { values_[slot] = values[next++]; });
    if (!notes_) return;
    for (const uint32_t slot : parts_.stored_in(region.label)) {
      notes_->assign(slot, is_carried(region, to_start, slot) ? values_[slot] : ValueId{});
    }
  }

  void follow_control(ValueId id, const Instruction& instruction) {
    switch (instruction.op) {
      case Op::Block:
      case Op::If:
      case Op::Switch: open(id); break;
      case Op::Loop: {
        open(id);
        ValueList carried = with_carried(instruction, regions_.back(), true);
        rewriter_.set(id, builder_.begin_loop(carried, instruction.flags, rewriter_[instruction[0]]));
        rewriter_.set_following(id, carried);
        receive(regions_.back(), true, carried);
        return;
      }
      case Op::Else:
      case Op::Case: restore(regions_.back()); break;
      case Op::End: return close(id);
      case Op::Break:
      case Op::Continue: return leave(instruction);
      default: break;
    }
    rewriter_.copy(id);
  }

  void open(ValueId label) {
    uint32_t loop = 0;
    if (!regions_.empty()) {
      const Region& outer = regions_.back();
      loop = source_[outer.label].op == Op::Loop ? outer.label.index : outer.loop;
    }
    regions_.push_back({label, static_cast<uint32_t>(saved_.size()), loop});
    for (const uint32_t slot : parts_.stored_in(label)) saved_.push_back(values_[slot]);
  }

  void restore(const Region& region) {
    uint32_t next = region.first_saved;
    for (const uint32_t slot : parts_.stored_in(region.label)) values_[slot] = saved_[next++];
  }

  void leave(const Instruction& exit) {
    if (!builder_.is_reachable()) return;
    const Region* region = regions_.end() - 1;
    while (region->label != exit[0]) --region;
    if (exit.op == Op::Break) {
      builder_.break_to(rewriter_[exit[0]], with_carried(exit, *region, false));
    } else {
      builder_.continue_to(rewriter_[exit[0]], with_carried(exit, *region, true));
    }
  }

  void close(ValueId end) {
    const Region region = regions_.back();
    const ValueList results = builder_.end();
    rewriter_.set_following(end, results);
    restore(region);
    if (builder_.is_reachable()) receive(region, false, results);
    saved_.resize(region.first_saved);
    regions_.pop_back();
  }

  Module& module_;
  const Code& source_;
  const VariableParts& parts_;
  const RegionEnds ends_;
  Builder builder_;
  Rewriter rewriter_;
  std::vector<ValueId> values_;  // By slot; none if undefined.
  Table<PartId, ValueId> addresses_;
  SmallVector<Region> regions_;
  std::vector<ValueId> saved_;
  std::optional<PromotedNotes> notes_;
};

}  // namespace

bool promote_variables(Module& module, Function& function) {
  if (std::ranges::none_of(function.code.instructions, [](const Instruction& it) { return it.op == Op::Variable; })) {
    return false;
  }
  const VariableParts parts(module, function.code);
  if (!parts.divides_anything()) return false;
  function.code = Promoter(module, function.code, parts).run(function.result);
  return true;
}

}  // namespace sheen::passes
