#include "passes/promoted_notes.h"

#include <algorithm>

namespace sheen::passes {

using namespace ir;

PromotedNotes::PromotedNotes(Builder& builder, Rewriter& rewriter, const Code& source, const VariableParts& parts,
                             const std::vector<ValueId>& values, const Table<PartId, ValueId>& addresses)
    : builder_(builder),
      rewriter_(rewriter),
      source_(source),
      parts_(parts),
      values_(values),
      addresses_(addresses),
      first_leaves_(parts.slots().size()),
      homes_(parts.part_count()) {}

void PromotedNotes::copy_before(ValueId instruction) {
  for (const Note& note : notes_before(source_, instruction)) {
    const PartId part = parts_.place_of(note.value).part;
    if (!part || parts_[part].stays_in_memory()) {
      rewriter_.copy_note(note);
    } else if (builder_.is_reachable()) {
      move_in(note);
    }
  }
}

void PromotedNotes::move_in(const Note& home) {
  const Types& types = builder_.types();
  Note whole = home;
  for (; source_[whole.value].op == Op::Access; whole.value = source_[whole.value][0]) {
    const Instruction& access = source_[whole.value];
    const std::optional<uint64_t> index = builder_.module().bits(access[1]);
    if (!index) return;
    whole.offset += leaves_before(types, types[source_[access[0]].type].element, static_cast<uint32_t>(*index));
  }
  const PartId root = parts_.place_of(whole.value).part;
  std::erase_if(homes_[root], [&](const Note& old) { return old.variable == home.variable; });
  homes_[root].push_back(whole);
  describe_part(whole, root, 0);
}

void PromotedNotes::describe_part(const Note& home, PartId id, uint32_t first_leaf) {
  const Types& types = builder_.types();
  const Part& part = parts_[id];
  if (part.stays_in_memory()) {
    const uint32_t count = leaf_count(types, part.type);
    const Note piece = narrow(home, first_leaf, count, addresses_[id]);
    if (piece.count == count) builder_.note(piece);
  } else if (part.is_split()) {
    for (uint32_t i = 0; i < types[part.type].count; ++i) {
      describe_part(home, part.child(i), first_leaf);
      first_leaf += leaf_count(types, parts_[part.child(i)].type);
    }
  } else {
    first_leaves_[part.first_slot] = first_leaf;
    describe_slot(home, part.first_slot, values_[part.first_slot]);
  }
}

void PromotedNotes::describe_slot(const Note& home, uint32_t slot, ValueId value) {
  const uint32_t count = leaf_count(builder_.types(), parts_.slots()[slot].type);
  if (home.strides.empty()) return builder_.note(narrow(home, first_leaves_[slot], count, value));
  for (uint32_t i = 0; i < count; ++i) {
    builder_.note({.variable = home.variable,
                   .first = noted_leaf(home, first_leaves_[slot] + i),
                   .value = value,
                   .offset = i,
                   .location = home.location});
  }
}

void PromotedNotes::assign(uint32_t slot, ValueId value) {
  std::vector<Note>& homes = homes_[parts_.place_of(parts_.slots()[slot].variable).part];
  // A parameter leaves when its inlined function has ended.
  std::erase_if(homes, [&](const Note& home) {
    return builder_.module().debug_variables[home.variable].parameter != 0 &&
           !in_frame_of(builder_.module(), builder_.location, home.location);
  });
  for (Note home : homes) {
    const bool is_static = !builder_.module().debug_variables[home.variable].scope;
    home.location = is_static
                        ? builder_.location
                        : in_frame_of(builder_.module(), builder_.location, home.location).value_or(home.location);
    describe_slot(home, slot, value);
  }
}

}  // namespace sheen::passes
