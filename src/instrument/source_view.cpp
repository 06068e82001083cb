#include "instrument/source_view.h"

namespace sheen::instrument {

const ir::DebugScope* function_at(const ir::Module& module, ir::Location location) {
  const ir::ScopeId scope = ir::frames_of(module, location, {})[0].scope;
  return scope ? &module.debug_scopes[ir::function_of(module, scope)] : nullptr;
}

Table<ir::ValueId, SourceLoc> written_locations(const ir::Module& module, const ir::Function& function) {
  using ir::Op;
  Table<ir::ValueId, SourceLoc> locations(function.code.size());
  // What a statement adds for itself has the statement's location.
  SmallVector<SourceLoc> statements{function.loc};
  for (const ir::ValueId id : function.code.ids()) {
    const ir::Instruction& it = function.code[id];
    const SourceLoc loc = module.source_loc(it.location);
    const bool opens = ir::has_trait(it.op, ir::Trait::Opens);
    const bool is_jump = opens || ir::has_trait(it.op, ir::Trait::Terminates);
    const bool is_written =
        is_jump ? loc != statements.back() && it.op != Op::Unreachable : ir::info(it.op).effect != ir::Effect::Control;
    if (is_written && function_at(module, it.location) != nullptr) locations[id] = loc;
    if (opens) statements.push_back(loc);
    if (it.op == Op::End) statements.pop_back();
  }
  return locations;
}

Table<ir::ValueId, ir::VariableId> named_places(const ir::Module& module, const ir::Code& code) {
  Table<ir::ValueId, ir::VariableId> names(code.size());
  for (const ir::Note& note : code.notes) {
    if (!ir::is_local(note.value) || names[note.value]) continue;
    const ir::TypeKind kind = module.types[code[note.value].type].kind;
    if (kind == ir::TypeKind::Pointer || kind == ir::TypeKind::Resource) names[note.value] = note.variable;
  }
  return names;
}

}  // namespace sheen::instrument
