#include "passes/salvage_notes.h"

#include <algorithm>
#include <vector>

namespace sheen::passes {
namespace {

using namespace ir;

class Salvager {
 public:
  Salvager(const Module& module, const Code& code, const Table<ValueId, ValueId>& fates)
      : module_(module), types_(module.types), code_(code), fates_(fates), facts_(code.size()) {}

  std::vector<Note> run() {
    survey();
    std::vector<uint32_t> next_of(module_.debug_variables.size(), kNoNote);
    next_of_variable_.resize(code_.notes.size());
    for (auto i = static_cast<uint32_t>(code_.notes.size()); i-- > 0;)
      next_of_variable_[i] = std::exchange(next_of[code_.notes[i].variable.index], i);

    for (current_ = 0; current_ < code_.notes.size(); ++current_) {
      const Note& note = code_.notes[current_];
      const ValueId region = facts_[note.before].region;
      if (!region || stays(region)) salvage(note);
    }
    // What a late load tells comes before the notes that were already at its place.
    late_.insert(late_.end(), kept_.begin(), kept_.end());
    std::ranges::stable_sort(late_, {}, [](const Note& note) { return note.before.index; });
    for (Note& note : late_) note.before = facts_[note.before].survivor;
    return std::move(late_);
  }

 private:
  static constexpr uint32_t kNoNote = UINT32_MAX;
  static constexpr uint32_t kLongestSearch = 64;

  struct Facts {
    ValueId region;
    ValueId survivor;       // The first instruction from here on that stays.
    uint32_t arm_end = 0;   // The position of the terminator of its arm.
    uint8_t undefined = 0;  // A bit for each component that will no longer be computed.
  };
  // A load that stays, of a part of what `pointer` points to.
  struct PartLoad {
    uint32_t pointer;
    ValueId load;
    uint32_t first_leaf;
  };

  bool stays(ValueId id) const { return fates_[id] == id; }
  ValueId replaced(ValueId value) const { return is_local(value) && fates_[value] ? fates_[value] : value; }
  bool is_fixed_load(const Instruction& it) const {
    return it.op == Op::Load && module_.effect(code_, it) == Effect::Pure;
  }
  uint8_t undefined_in(ValueId value) const { return is_local(value) ? facts_[value].undefined : 0; }

  void survey() {
    SmallVector<ValueId> open{ValueId{}};
    for (const ValueId id : code_.ids()) {
      const Instruction& it = code_[id];
      if (it.op == Op::End) open.pop_back();
      facts_[id].region = open.back();
      if (has_trait(it.op, Trait::Opens)) open.push_back(id);
      if (!stays(id)) continue;
      if (is_fixed_load(it)) list_load(id);
      if (types_[it.type].kind == TypeKind::Vector) facts_[id].undefined = find_undefined(it);
    }
    std::ranges::stable_sort(loads_, {}, &PartLoad::pointer);

    SmallVector<uint32_t> arm_ends{0};
    ValueId survivor;
    for (ValueId id{code_.size()}; id.index-- > 0;) {
      const Op op = code_[id].op;
      const ValueId region = facts_[id].region;
      if (op == Op::End) arm_ends.push_back(0);
      if (has_trait(op, Trait::Opens)) arm_ends.pop_back();
      if (has_trait(op, Trait::Terminates)) arm_ends.back() = id.index;
      if (stays(id) || (op == Op::Unreachable && (!region || stays(region)))) survivor = id;
      facts_[id].survivor = survivor;
      facts_[id].arm_end = arm_ends.back();
    }
  }

  uint8_t find_undefined(const Instruction& it) const {
    uint32_t undefined = 0;
    for (uint32_t i = 0; i < std::min(it.count, 8U); ++i) {
      if (it.op == Op::Construct && is_local(it[i]) && !fates_[it[i]]) undefined |= 1U << i;
      if (info(it.op).is_componentwise()) undefined |= undefined_in(it[i]);
    }
    return static_cast<uint8_t>(undefined);
  }

  void list_load(ValueId load) {
    uint32_t first_leaf = 0;
    for (ValueId pointer = code_[load][0];; pointer = code_[pointer][0]) {
      loads_.push_back({pointer.index, load, first_leaf});
      if (!is_local(pointer) || code_[pointer].op != Op::Access) return;
      const TypeId whole = types_[module_.definition(code_, code_[pointer][0]).type].element;
      const uint64_t index = module_.bits(code_[pointer][1]).value_or(UINT64_MAX);
      if (index >= types_[whole].count) return;
      first_leaf += leaves_before(types_, whole, static_cast<uint32_t>(index));
    }
  }

  void forget(Note note) {
    note.value = {};
    kept_.push_back(note);
  }

  void salvage(Note note) {
    if (note.count == 0) return;
    note.value = replaced(note.value);
    if (!is_local(note.value) || (stays(note.value) && undefined_in(note.value) == 0)) return kept_.push_back(note);
    if (is_home(module_, code_, note)) return;
    const Instruction& it = code_[note.value];
    if (it.op == Op::Construct) return salvage_parts(note, it);
    if (stays(note.value)) return salvage_components(note);
    if (it.op == Op::Extract) return salvage_from_whole(note, it);
    if (it.op == Op::Precise || it.op == Op::NonUniform) {
      note.value = it[0];
      return salvage(note);
    }
    forget(note);
    if (is_fixed_load(it)) salvage_from_loads(note, it[0]);
  }

  void salvage_parts(const Note& note, const Instruction& construct) {
    uint32_t first = 0;
    for (const ValueId part : construct.operands()) {
      const uint32_t count = leaf_count(types_, module_.definition(code_, part).type);
      salvage(narrow(note, first, count, part));
      first += count;
    }
  }

  void salvage_components(const Note& note) {
    for (uint32_t i = note.offset; i < note.offset + note.count; ++i) {
      Note component = narrow(note, i, 1, (undefined_in(note.value) >> i & 1) != 0 ? ValueId{} : note.value);
      component.offset = i;
      kept_.push_back(component);
    }
  }

  void salvage_from_whole(Note note, const Instruction& extract) {
    const TypeId whole = module_.definition(code_, extract[0]).type;
    const uint64_t index = module_.bits(extract[1]).value_or(UINT64_MAX);
    if (index >= types_[whole].count) return forget(note);
    note.offset += leaves_before(types_, whole, static_cast<uint32_t>(index));
    note.value = extract[0];
    salvage(note);
  }

  // A struct that is copied from a buffer is loaded field by field, each where it is first used.
  void salvage_from_loads(const Note& note, ValueId pointer) {
    auto part = std::ranges::lower_bound(loads_, pointer.index, {}, &PartLoad::pointer);
    for (; part != loads_.end() && part->pointer == pointer.index; ++part) {
      const Instruction& load = code_[part->load];
      Note piece = narrow(note, part->first_leaf, leaf_count(types_, load.type), part->load);
      if (piece.count == 0) continue;
      if (part->load.index < note.before.index) {
        if (facts_[part->load].arm_end >= note.before.index) kept_.push_back(piece);
      } else if (part->load.index < facts_[note.before].arm_end && in_frame_of(module_, load.location, note.location)) {
        piece.before = ValueId{part->load.index + 1};
        if (!is_overtaken(piece)) late_.push_back(piece);
      }
    }
  }

  // Whether the variable may have been given another value by then.
  bool is_overtaken(const Note& piece) const {
    uint32_t steps = 0;
    for (uint32_t i = next_of_variable_[current_]; i != kNoNote; i = next_of_variable_[i]) {
      const Note& later = code_.notes[i];
      if (later.before.index >= piece.before.index) break;
      const bool overlaps =
          later.first < piece.first + piece.count && piece.first <= noted_leaf(later, later.count - 1);
      if (overlaps || ++steps > kLongestSearch) return true;
    }
    return false;
  }

  const Module& module_;
  const Types& types_;
  const Code& code_;
  const Table<ValueId, ValueId>& fates_;
  Table<ValueId, Facts> facts_;
  std::vector<PartLoad> loads_;
  std::vector<uint32_t> next_of_variable_;  // By note.
  uint32_t current_ = 0;
  std::vector<Note> kept_;
  std::vector<Note> late_;
};

}  // namespace

void salvage_notes(const Module& module, Code& code, const Table<ValueId, ValueId>& fates) {
  code.notes = Salvager(module, code, fates).run();
}

}  // namespace sheen::passes
