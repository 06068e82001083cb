// Nothing folds here, so the code is moved along to make room for the variables rather than built again.
#include "base/small_vector.h"
#include "passes/passes.h"

namespace sheen::passes {
namespace {

using namespace ir;

void localize(Module& module, Code& code) {
  Table<GlobalId, ValueId> variables(module.globals.size());
  Table<ValueId, Instruction> moved;
  for (const Instruction& instruction : code.instructions) {
    for (const ValueId operand : instruction.operands()) {
      const GlobalId id = module.global_of(operand);
      if (!id || module.globals[id].space != Space::Private || variables[id]) continue;
      const Global& global = module.globals[id];
      variables[id] = moved.add({.op = Op::Variable,
                                 .type = module.types.pointer(Space::Local, global.type),
                                 .location = {global.loc.offset}});
    }
  }
  const uint32_t shift = moved.size();
  if (shift == 0) return;

  moved.reserve(shift + code.size());
  for (Instruction instruction : code.instructions) {
    for (ValueId& operand : instruction.operands()) {
      if (is_local(operand)) {
        operand.index += shift;
      } else if (const GlobalId id = module.global_of(operand); id && variables[id]) {
        operand = variables[id];
      }
    }
    const Type type = module.types[instruction.type];
    if (type.kind == TypeKind::Pointer && type.space == Space::Private) {
      instruction.type = module.types.pointer(Space::Local, type.element);
    }
    moved.add(instruction);
  }
  code.instructions = std::move(moved);
}

}  // namespace

void localize_globals(Module& module) {
  for (Function& function : module.functions) {
    if (function.code.size() != 0) localize(module, function.code);
  }
  module.forms.remove(Form::PrivateGlobals);
}

}  // namespace sheen::passes
