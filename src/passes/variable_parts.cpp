#include "passes/variable_parts.h"

#include <algorithm>

namespace sheen::passes {

using namespace ir;

// A longer array is not worth a slot for each element.
constexpr uint32_t kMostParts = 4096;

VariableParts::VariableParts(const Module& module, const Code& code)
    : module_(module), code_(code), places_(code.size()) {
  find_uses();
  divides_anything_ =
      std::ranges::any_of(parts_, [](const Part& part) { return !part.parent && !part.stays_in_memory(); });
  if (divides_anything_) find_slots();
}

void VariableParts::find_uses() {
  for (const ValueId id : code_.ids()) {
    const Instruction& instruction = code_[id];
    switch (instruction.op) {
      case Op::Variable:
        places_[id.index] = {parts_.add({.type = module_.types[instruction.type].element}), true};
        break;
      case Op::Access: places_[id.index] = descend(instruction); break;
      case Op::Load: break;
      case Op::Store: mark_stored(place_of(instruction[0])); break;
      default:
        if (info(instruction.op).effect != Effect::Writes) break;
        for (const ValueId operand : instruction.operands()) {
          const PartPointer place = place_of(operand);
          if (place.part) parts_[place.part].escapes = true;
          mark_stored(place);
        }
    }
  }
}

PartPointer VariableParts::descend(const Instruction& access) {
  const PartPointer outer = place_of(access[0]);
  if (!outer.is_whole) return outer;
  const TypeId type = parts_[outer.part].type;
  const Type shape = module_.types[type];
  const uint64_t index = module_.bits(access[1]).value_or(UINT64_MAX);
  if (!shape.is_aggregate() || index >= shape.count || shape.count > kMostParts) {
    parts_[outer.part].is_indexed |= shape.kind == TypeKind::Array || (shape.is_long_vector() && index >= shape.count);
    return {outer.part, false};
  }
  if (!parts_[outer.part].first_child) {
    parts_[outer.part].first_child = PartId{parts_.size()};
    for (uint32_t i = 0; i < shape.count; ++i) parts_.add({.type = module_.types.part(type, i), .parent = outer.part});
  }
  return {parts_[outer.part].child(static_cast<uint32_t>(index)), true};
}

void VariableParts::mark_stored(PartPointer place) {
  PartId id = place.is_whole ? parts_[place.part].parent : place.part;
  for (; id && !parts_[id].is_stored_in_part; id = parts_[id].parent) parts_[id].is_stored_in_part = true;
}

// Now that the trees are known, stops each place at a leaf, and lists what each region stores.
void VariableParts::find_slots() {
  stored_ranges_.resize(code_.size());
  std::vector<uint32_t> log;  // The slots stored in the open regions, outermost first.
  for (const ValueId id : code_.ids()) {
    const Instruction& instruction = code_[id];
    switch (instruction.op) {
      case Op::Variable: number_slots(places_[id.index].part, id); break;
      case Op::Access:
        if (const PartPointer outer = place_of(instruction[0]);
            outer.part && !(outer.is_whole && parts_[outer.part].is_split())) {
          places_[id.index] = {outer.part, false};
        }
        break;
      case Op::Load:
      case Op::Store: note_access(id, instruction, log); break;
      case Op::End: close_region(instruction[0], log); break;
      default:
        if (has_trait(instruction.op, Trait::Opens)) stored_ranges_[id.index].first = static_cast<uint32_t>(log.size());
    }
  }
}

void VariableParts::number_slots(PartId id, ValueId variable) {
  Part& part = parts_[id];
  part.first_slot = static_cast<uint32_t>(slots_.size());
  if (part.is_split()) {
    for (uint32_t i = 0; i < module_.types[part.type].count; ++i) number_slots(part.child(i), variable);
  } else if (!part.stays_in_memory()) {
    slots_.push_back({module_.types.value_type(part.type), variable});
    listed_for_.emplace_back();
  }
  part.end_slot = static_cast<uint32_t>(slots_.size());
}

void VariableParts::note_access(ValueId id, const Instruction& instruction, std::vector<uint32_t>& log) {
  const PartPointer place = place_of(instruction[0]);
  if (!place.part) return;
  for (uint32_t slot = parts_[place.part].first_slot; slot < parts_[place.part].end_slot; ++slot) {
    if (instruction.op == Op::Store) log.push_back(slot);
    if (instruction.op == Op::Load || !place.is_whole) slots_[slot].last_read = id.index;
  }
}

void VariableParts::close_region(ValueId label, std::vector<uint32_t>& log) {
  const uint32_t start = stored_ranges_[label.index].first;
  uint32_t end = start;
  for (size_t i = start; i < log.size(); ++i) {
    const uint32_t slot = log[i];
    if (slots_[slot].variable.index < label.index && std::exchange(listed_for_[slot], label) != label)
      log[end++] = slot;
  }
  log.resize(end);
  stored_ranges_[label.index] = {static_cast<uint32_t>(stored_.size()), end - start};
  stored_.insert(stored_.end(), log.begin() + start, log.end());
}

}  // namespace sheen::passes
