#include "ir/debug.h"

#include <algorithm>
#include <vector>

#include "ir/module.h"

namespace sheen::ir {
namespace {

bool can_follow_note(Op op) {
  return op != Op::Nop && op != Op::Parameter && op != Op::Result && op != Op::Else && op != Op::Case && op != Op::End;
}

// Whether `later` speaks of all that `note` does, before any instruction can tell.
bool covers(const Note& later, const Note& note) {
  return later.before == note.before && later.variable == note.variable && later.strides.empty() &&
         later.first <= note.first && later.first + later.count >= note.first + note.count;
}

// Walks forward through code, and knows which values are in scope.
class Visibility {
 public:
  explicit Visibility(const Code& code) : code_(code), arms_(code.size()), is_open_(code.size() + 1) {
    is_open_[0] = true;
  }

  bool is_visible(ValueId value, ValueId before) {
    for (; next_.index < before.index; ++next_.index) pass(code_[next_].op);
    return value.index < before.index && is_open_[arms_[value]] && code_[value].type != kVoid;
  }

 private:
  void pass(Op op) {
    const bool begins_arm = op == Op::Else || op == Op::Case;
    if ((begins_arm || op == Op::End) && open_.size() > 1) {
      is_open_[open_.back()] = false;
      open_.pop_back();
    }
    arms_[next_] = open_.back();
    if (!begins_arm && !has_trait(op, Trait::Opens)) return;
    open_.push_back(next_.index + 1);
    is_open_[open_.back()] = true;
  }

  const Code& code_;
  Table<ValueId, uint32_t> arms_;  // An arm is known by the position of its first instruction.
  std::vector<bool> is_open_;
  SmallVector<uint32_t> open_{0};
  ValueId next_{0};
};

void append_frames(const Module& module, Location location, SourceFrames& frames) {
  while (location.is_inlined()) {
    const InlinedLocation& row = module.inlined_location(location);
    if (row.scope) return frames.push_back({module.source_loc(row.original), row.scope});
    append_frames(module, row.original, frames);
    location = row.call;
  }
  frames.push_back({SourceLoc{location.bits}});
}

}  // namespace

uint32_t leaf_count(const Types& types, TypeId type) {
  const Type shape = types[type];
  return shape.is_aggregate() || shape.kind == TypeKind::Vector ? leaves_before(types, type, shape.count) : 1;
}

uint32_t leaves_before(const Types& types, TypeId whole, uint32_t part) {
  constexpr uint64_t kMostCounted = 1 << 30;
  uint64_t count = 0;
  if (types[whole].kind == TypeKind::Struct) {
    for (const Field& field : types.struct_of(whole).fields.first(part)) count += leaf_count(types, field.type);
  } else if (part != 0) {
    count = uint64_t{part} * leaf_count(types, types[whole].element);
  }
  return static_cast<uint32_t>(std::min(count, kMostCounted));
}

uint32_t enter_part(const Types& types, TypeId whole, uint32_t& leaf) {
  if (types[whole].kind != TypeKind::Struct) {
    const uint32_t each = leaf_count(types, types[whole].element);
    return std::exchange(leaf, leaf % each) / each;
  }
  for (uint32_t part = 0;; ++part) {
    const uint32_t count = leaf_count(types, types.part(whole, part));
    if (leaf < count) return part;
    leaf -= count;
  }
}

ValueId constant_leaf(Module& module, ValueId constant, uint32_t leaf) {
  for (;;) {
    const Instruction definition = module.constant_definition(constant);
    if (definition.op == Op::Constant) return constant;
    if (definition.op != Op::Construct && definition.op != Op::Zero) return {};
    const uint32_t part = enter_part(module.types, definition.type, leaf);
    constant = definition.op == Op::Zero ? module.zero(module.types.part(definition.type, part)) : definition[part];
  }
}

uint32_t noted_leaf(const Note& note, uint32_t index) {
  if (note.strides.empty()) return note.first + index;
  uint32_t leaf = note.first;
  for (size_t i = note.strides.size(); i-- > 0; index /= note.strides[i].count) {
    leaf += index % note.strides[i].count * note.strides[i].leaves;
  }
  return leaf;
}

Note narrow(const Note& note, uint32_t offset, uint32_t count, ValueId value) {
  const uint32_t start = std::max(note.offset, offset);
  const uint32_t end = std::max(start, std::min(note.offset + note.count, offset + count));
  Note part = note;
  part.first += start - note.offset;
  part.count = end - start;
  part.value = value;
  part.offset = start - offset;
  return part;
}

bool is_home(const Module& module, const Code& code, const Note& note) {
  return note.value && module.types[module.definition(code, note.value).type].kind == TypeKind::Pointer;
}

std::span<const Note> notes_before(const Code& code, ValueId instruction) {
  const auto place = [](const Note& note) { return note.before.index; };
  const auto first = std::ranges::lower_bound(code.notes, instruction.index, {}, place);
  return {first, std::find_if(first, code.notes.end(), [&](const Note& note) { return note.before != instruction; })};
}

void settle_notes(const Module& module, Code& code) {
  Visibility visibility(code);
  std::vector<bool> is_ever_known(module.debug_variables.size());
  for (Note& note : code.notes) {
    while (!can_follow_note(code[note.before].op)) ++note.before.index;
    if (is_local(note.value) && !visibility.is_visible(note.value, note.before)) note.value = {};
    if (note.value && module.definition(code, note.value).op == Op::Undefined) note.value = {};
    if (note.value) {
      is_ever_known[note.variable.index] = true;
    } else {
      note.offset = 0;
    }
  }
  size_t kept = 0;
  for (const Note& note : code.notes) {
    if (!is_ever_known[note.variable.index]) continue;
    while (kept != 0 && !code.notes[kept - 1].value && covers(note, code.notes[kept - 1])) --kept;
    code.notes[kept++] = note;
  }
  code.notes.resize(kept);
}

std::string check_notes(const Module& module, const Code& code) {
  if (code.notes.empty()) return {};
  Visibility visibility(code);
  uint32_t previous = 0;
  for (const Note& note : code.notes) {
    if (note.variable.index >= module.debug_variables.size()) return "a note's variable does not exist";
    const DebugVariable& variable = module.debug_variables[note.variable];
    const auto fault = [&](std::string_view what) { return "a note of '" + std::string(variable.name).append(what); };
    const uint32_t place = note.before.index;
    if (place < std::exchange(previous, place) || place >= code.size() || !can_follow_note(code[note.before].op))
      return fault("' is out of place");
    const bool has_empty_stride = std::ranges::count(note.strides, 0U, &Stride::count) != 0;
    if (note.count == 0 || note.count > kMostDebugLeaves || has_empty_stride ||
        std::max(note.first, noted_leaf(note, note.count - 1)) >= leaf_count(module.types, variable.type))
      return fault("' names leaves that it does not have");
    if (!note.value) continue;
    if (is_local(note.value) && !visibility.is_visible(note.value, note.before))
      return fault("' has a value that is not in scope");
    const TypeId type = module.definition(code, note.value).type;
    const TypeId held = is_home(module, code, note) ? module.types[type].element : type;
    if (uint64_t{note.offset} + note.count > leaf_count(module.types, held))
      return fault("' has a value that is too small");
  }
  return {};
}

ScopeId root_scope(Module& module, const Function& function) {
  for (const ScopeId id : module.debug_scopes.ids()) {
    if (!module.debug_scopes[id].parent && module.debug_scopes[id].loc == function.loc) return id;
  }
  return module.debug_scopes.add({.name = function.name, .loc = function.loc});
}

ScopeId function_of(const Module& module, ScopeId scope) {
  while (module.debug_scopes[scope].parent) scope = module.debug_scopes[scope].parent;
  return scope;
}

SourceFrames frames_of(const Module& module, Location location, ScopeId root) {
  SourceFrames frames;
  append_frames(module, location, frames);
  const bool is_wrapped = frames.size() > 1 && !frames.back().scope && frames[frames.size() - 2].scope &&
                          function_of(module, frames[frames.size() - 2].scope) == root;
  if (is_wrapped) frames.pop_back();
  for (SourceFrame& frame : frames) {
    if (!frame.scope) frame.scope = root;
  }
  return frames;
}

std::optional<Location> in_frame_of(const Module& module, Location location, Location other) {
  const std::optional<Location> wanted = module.call_of(other);
  for (;;) {
    const std::optional<Location> call = module.call_of(location);
    if (call == wanted) return location;
    if (!call) return std::nullopt;
    location = *call;
  }
}

}  // namespace sheen::ir
