// llvm.dbg.value and llvm.dbg.declare. Their operands are not uses, and may name a value that does not exist here.
#include "dxil/read/lift/lifter.h"

namespace sheen::dxil::lifting {

void Lifter::lift_note(bool is_home) {
  const bitcode::Operands arguments = step_->operands.subspan(kCalleeOperand + 1);
  const uint32_t shared = program_.module.metadata.size();
  const auto node = [&](bitcode::Operand argument) {
    const bool is_shared = argument.kind() == bitcode::Value::Kind::Metadata && argument.index() < shared;
    return is_shared ? bitcode::MetadataId{argument.index()} : bitcode::MetadataId{};
  };
  if (arguments.size() < 3 || arguments[0].kind() != bitcode::Value::Kind::Metadata) return;
  const bitcode::MetadataId variable = node(arguments[arguments.size() - 2]);
  std::optional<ir::Note> note = context_.variables.piece(variable, node(arguments.back()));
  if (!note) return;
  note->location = builder_.location;

  const bitcode::Value value = node(arguments[0]) ? program_.module.metadata[node(arguments[0])].value
                                                  : body_.local_metadata[arguments[0].index() - shared];
  const Lifted held = value.kind() == bitcode::Value::Kind::Local ? locals_[value.index()].lifted : Lifted{};
  if (is_home) {
    const bitcode::MetadataId layout = step_states_[step_ - structure_.steps().data()].layout;
    if (held.form != Form::Pointer || held.parts[0] != u32(0)) return;
    if (layout && !context_.variables.spread(*note, variable, layout)) return;
    note->value = held.variable;
    if (note->count == ir::leaf_count(types_, types_[builder_.type_of(held.variable)].element)) builder_.note(*note);
  } else if ((held.form == Form::Plain || held.form == Form::Vector) && held.parts.size() == note->count) {
    for (uint32_t i = 0; i < note->count; ++i) builder_.note(ir::narrow(*note, i, 1, held.parts[i]));
  } else {
    const std::optional<uint64_t> bits = value ? program_.bits(value) : std::nullopt;
    if (bits && note->count == 1 && program_.width(program_.type_of(value)) <= 64)
      note->value = constant(program_.type_of(value), *bits);
    builder_.note(*note);
  }
}

}  // namespace sheen::dxil::lifting
