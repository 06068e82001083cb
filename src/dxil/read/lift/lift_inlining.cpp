// Calls of a shader's own functions, which DXC keeps for `[noinline]`. Each is lifted in place, since a pointer that
// it takes is known only as an index into one of its caller's variables.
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
  callee.result_ = step_->result ? scalar_type(result_type()) : ir::kVoid;
  callee.return_label_ = builder_.begin_block();
  callee.lift_body();
  const ValueList results = builder_.end();
  if (!step_->result) return {};
  return plain(builder_.is_reachable() ? results[0] : module_.undefined(callee.result_));
}

void Lifter::lift_return() {
  if (!return_label_ || step_->code != InstructionCode::Return) return builder_.return_value();
  if (step_->operands.size() != (result_ == ir::kVoid ? 0 : 1)) fail("a return does not match its function");
  ValueList values;
  if (result_ != ir::kVoid) values.push_back(value_of(operand(0), result_));
  builder_.break_to(return_label_, values);
}

}  // namespace sheen::dxil::lifting
