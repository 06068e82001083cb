#include "ir/rewriter.h"

namespace sheen::ir {

Rewriter::Rewriter(Builder& builder, const Code& source)
    : builder_(builder), source_(source), copies_(source.size(), {}) {}

ValueList Rewriter::operands(const Instruction& old) const {
  ValueList copies;
  ValueId* copy = copies.extend(old.count);
  for (const ValueId operand : old.operands()) *copy++ = (*this)[operand];
  return copies;
}

void Rewriter::set_following(ValueId old, Values copies) {
  const Op follower = source_[old].op == Op::Loop ? Op::Parameter : Op::Result;
  size_t next = 0;
  for (ValueId id{old.index + 1}; id.index < source_.size(); ++id.index) {
    const Instruction& instruction = source_[id];
    if (instruction.op == Op::Nop) continue;
    if (instruction.op != follower) break;
    set(id, next < copies.size() ? copies[next++] : builder_.module().undefined(instruction.type));
  }
}

ValueId Rewriter::copy(ValueId old) {
  const Instruction& instruction = source_[old];
  if (instruction.op == Op::Nop) return {};
  adopt(instruction);
  ValueId copy;
  if (info(instruction.op).effect == Effect::Control) {
    copy = copy_control(old, instruction);
  } else if (!builder_.is_reachable()) {
    return {};
  } else if (instruction.op == Op::Access && is_local(instruction[0]) &&
             builder_.type_of((*this)[instruction[0]]) != source_[instruction[0]].type) {
    // An inlined pointer parameter may stand for memory of another space or layout.
    copy = builder_.access((*this)[instruction[0]], (*this)[instruction[1]]);
  } else if (instruction.count == 2) {
    copy = builder_.emit_pair(instruction.op, instruction.type, (*this)[instruction[0]], (*this)[instruction[1]],
                              instruction.flags);
  } else {
    copy = builder_.emit(instruction.op, instruction.type, operands(instruction), instruction.flags);
  }
  set(old, copy);
  return copy;
}

// A pass may have put something else in a value's place, such as an index for a handle.
void Rewriter::copy_note(Note note) {
  if (!builder_.is_reachable()) return;
  note.location = relocate(note.location);
  if (is_local(note.value)) {
    const Types& types = builder_.types();
    const TypeId old = source_[note.value].type;
    note.value = (*this)[note.value];
    const TypeId type = note.value ? builder_.type_of(note.value) : kVoid;
    if (types[old].kind == TypeKind::Pointer) {
      if (types[type].kind != TypeKind::Pointer ||
          types.value_type(types[type].element) != types.value_type(types[old].element)) {
        return;
      }
    } else if (type != old) {
      note.value = {};
    }
  }
  builder_.note(note);
}

ValueId Rewriter::copy_control(ValueId old, const Instruction& instruction) {
  ValueList copies = operands(instruction);
  const auto after_first = [&] { return std::span(copies.data() + 1, copies.size() - 1); };
  switch (instruction.op) {
    case Op::Block: return builder_.begin_block();
    case Op::If: return builder_.begin_if(copies[0], instruction.flags);
    case Op::Switch:
      return builder_.begin_switch(copies[0], is_constant(copies[0]) ? all_cases(source_, old) : ValueList{},
                                   instruction.flags);
    case Op::Loop: {
      const ValueId label = builder_.begin_loop(after_first(), instruction.flags, copies[0]);
      set_following(old, after_first());
      return label;
    }
    case Op::Else: builder_.begin_else(); break;
    case Op::Case: builder_.begin_case(copies); break;
    case Op::End: set_following(old, builder_.end()); break;
    case Op::Parameter:
      if (!(*this)[old] && builder_.is_reachable()) return builder_.parameter(instruction.type);
      [[fallthrough]];
    case Op::Result: return (*this)[old];
    case Op::Break: builder_.break_to(copies[0], after_first()); break;
    case Op::Continue: builder_.continue_to(copies[0], after_first()); break;
    case Op::Return: builder_.return_value(copies.empty() ? ValueId{} : copies[0]); break;
    default: builder_.unreachable(); break;
  }
  return {};
}

ValueList all_cases(const Code& code, ValueId label) {
  ValueList cases;
  uint32_t depth = 1;
  for (ValueId id{label.index + 1}; depth != 0; ++id.index) {
    const Instruction& instruction = code[id];
    if (has_trait(instruction.op, Trait::Opens)) ++depth;
    if (instruction.op == Op::End) --depth;
    if (instruction.op == Op::Case && depth == 1) cases.append(instruction.operands());
  }
  return cases;
}

}  // namespace sheen::ir
