// Nothing folds here, so the code is moved along to make room for the variables rather than built again.
#include <algorithm>

#include "base/small_vector.h"
#include "ir/entry_globals.h"
#include "passes/passes.h"

namespace sheen::passes {
namespace {

using namespace ir;

// The persistent ones, and those that a routine uses, whose caller may use them too.
Table<GlobalId, uint8_t> find_shared_statics(const Module& module) {
  Table<GlobalId, uint8_t> is_shared(module.globals.size());
  for (const GlobalId id : module.globals.ids()) is_shared[id] = module.globals[id].is_persistent ? 1 : 0;
  for (const EntryPoint& entry : module.entry_points) {
    if (!module.functions[entry.function].is_noinline) continue;
    for (const Instruction& instruction : module.functions[entry.function].code.instructions) {
      for (const ValueId operand : instruction.operands()) {
        const GlobalId id = module.global_of(operand);
        if (id && module.globals[id].space == Space::Private) is_shared[id] = 1;
      }
    }
  }
  return is_shared;
}

void localize(Module& module, Code& code, const Table<GlobalId, uint8_t>& is_shared) {
  GlobalMap<ValueId> variables;
  Table<ValueId, Instruction> moved;
  for (const Instruction& instruction : code.instructions) {
    for (const ValueId operand : instruction.operands()) {
      const GlobalId id = module.global_of(operand);
      if (!id || module.globals[id].space != Space::Private || variables.contains(id) || is_shared[id] != 0) continue;
      const Global& global = module.globals[id];
      variables[id] = moved.add({.op = Op::Variable,
                                 .type = module.types.pointer(Space::Local, global.type),
                                 .location = {global.loc.offset}});
    }
  }
  const uint32_t shift = moved.size();
  if (shift == 0) return;

  const auto move = [&](ValueId& value) {
    if (is_local(value)) {
      value.index += shift;
    } else if (const GlobalId id = module.global_of(value); id && variables.contains(id)) {
      value = variables[id];
    }
  };
  for (Note& note : code.notes) {
    move(note.before);
    move(note.value);
  }
  moved.reserve(shift + code.size());
  for (Instruction instruction : code.instructions) {
    for (ValueId& operand : instruction.operands()) move(operand);
    if (instruction.op == Op::Access && is_local(instruction[0]) &&
        module.types[moved[instruction[0]].type].space == Space::Local) {
      instruction.type = module.types.pointer(Space::Local, module.types[instruction.type].element);
    }
    moved.add(instruction);
  }
  code.instructions = std::move(moved);
}

}  // namespace

void localize_globals(Module& module) {
  const Table<GlobalId, uint8_t> is_shared = find_shared_statics(module);
  for (Function& function : module.functions) {
    if (function.code.size() != 0) localize(module, function.code, is_shared);
  }
  if (std::ranges::count(is_shared, 1) == 0) module.forms.remove(Form::PrivateGlobals);
}

}  // namespace sheen::passes
