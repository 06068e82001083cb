// The shape of most passes: a forward copy of a function through a builder.
#pragma once

#include <optional>
#include <vector>

#include "ir/builder.h"

namespace sheen::ir {

// The constants of all a switch's cases, as Builder::begin_switch wants them.
ValueList all_cases(const Code& code, ValueId label);

class Rewriter {
 public:
  Rewriter(Builder& builder, const Code& source);

  // The copy of a source value. Constants and absent operands are their own copies.
  ValueId operator[](ValueId old) const { return is_local(old) ? copies_[old.index] : old; }
  ValueList operands(const Instruction& old) const;
  void set(ValueId old, ValueId copy) { copies_[old.index] = copy; }

  // Locates the copies of a function that is being inlined.
  void set_call_site(Location call) { call_site_ = call; }
  // Gives the builder the location and precision of a source instruction.
  void adopt(const Instruction& old) {
    builder_.location = relocate(old.location);
    builder_.is_precise = old.flags.has(InstructionFlag::Precise);
  }
  // Records the copies of the parameters after a `loop`, or of the results after an `end`. With too few values the
  // rest are undefined.
  void set_following(ValueId old, Values copies);

  // Copies one instruction as it is, regions and terminators included, and records the copy.
  ValueId copy(ValueId old);

  // Copies the debug notes that come just before an instruction, which `copy` does not.
  void copy_notes(ValueId old) {
    if (source_.notes.empty()) return;
    for (const Note& note : notes_before(source_, old)) copy_note(note);
  }
  void copy_note(Note note);

  // Copies all the code. Each reachable instruction whose effect is not Control goes to `rewrite(id, instruction)`,
  // with the builder's location and precision set. It gives the replacement, or `copy(id)`, or none if it is void.
  template <class Rewrite>
  void copy_all(Rewrite rewrite) {
    copy_all(rewrite, [this](const Note& note) { copy_note(note); });
  }
  template <class Rewrite, class RewriteNote>
  void copy_all(Rewrite rewrite, RewriteNote rewrite_note) {
    auto note = source_.notes.begin();
    for (const ValueId old : source_.ids()) {
      for (; note != source_.notes.end() && note->before == old; ++note) rewrite_note(*note);
      const Instruction& instruction = source_[old];
      if (info(instruction.op).effect == Effect::Control) {
        copy(old);
      } else if (builder_.is_reachable() && instruction.op != Op::Nop) {
        adopt(instruction);
        set(old, rewrite(old, instruction));
      }
    }
  }

 private:
  Location relocate(Location old) const { return call_site_ ? builder_.module().inlined_at(old, *call_site_) : old; }
  ValueId copy_control(ValueId old, const Instruction& instruction);

  Builder& builder_;
  const Code& source_;
  SmallVector<ValueId, 64> copies_;
  std::optional<Location> call_site_;
};

}  // namespace sheen::ir
