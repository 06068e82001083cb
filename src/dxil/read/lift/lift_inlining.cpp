// Calls of a shader's own functions, which DXC keeps for `[noinline]`. Each is lifted in place, since a pointer that
// it takes is known only as an index into one of its caller's variables.
#include <algorithm>
#include "dxil/read/lift/lifter.h"

namespace sheen::dxil::lifting {

Lifted Lifter::inline_call(uint32_t function, bitcode::Operands arguments) {
  constexpr size_t kMostInlined = size_t{1} << 22;
  context_.inlined_steps += program_.module.functions[function].body.instructions.size();
  if (context_.inlined_steps > kMostInlined) refuse(format("calls that come to over {} instructions", kMostInlined));

  Lifter callee(context_, builder_, entry_, function);
  callee.depth_ = depth_;
  callee.addresses_ = addresses_;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Lifted argument = lookup(arguments[i]);
    callee.locals_[i] = {.block = BlockId{0}, .lifted = lifted(argument.form, argument.parts, argument.variable)};
  }
  if (step_->result) callee.result_blanks_ = blanks_of(result_type());
  callee.return_label_ = builder_.begin_block();
  callee.lift_body();
  const ValueList results = builder_.end();
  if (!step_->result) return {};
  return lifted(lanes_of(result_type()) != 0 ? Form::Vector : Form::Plain,
                builder_.is_reachable() ? results : callee.result_blanks_);
}

// An undefined value for each component of a scalar or vector.
ValueList Lifter::blanks_of(bitcode::TypeId type) {
  ValueList blanks;
  blanks.resize(std::max(lanes_of(type), 1U), module_.undefined(scalar_type(lane_type(type))));
  return blanks;
}

ir::Values Lifter::checked_parts(bitcode::Value value, ir::Values blanks) {
  const Lifted found = lookup(value);
  const auto type_of = [&](ValueId part) { return builder_.type_of(part); };
  if ((found.form != Form::Plain && found.form != Form::Vector) ||
      !std::ranges::equal(found.parts, blanks, {}, type_of, type_of)) {
    fail("an operand has the wrong type");
  }
  return found.parts;
}

void Lifter::lift_return() {
  if (step_->code != InstructionCode::Return) return builder_.return_value();
  const ir::GlobalId result = context_.interface.routine(entry_).result;
  const bool gives_value = return_label_ ? !result_blanks_.empty() : static_cast<bool>(result);
  if (step_->operands.size() != (gives_value ? 1 : 0)) fail("a return does not match its function");
  if (return_label_)
    return builder_.break_to(return_label_, gives_value ? checked_parts(operand(0), result_blanks_) : ir::Values{});
  if (result) {
    const ir::Values parts = checked_parts(operand(0), blanks_of(program_.type_of(operand(0), body_)));
    store_passed(module_.address(result), parts);
  }
  builder_.return_value();
}

}  // namespace sheen::dxil::lifting
