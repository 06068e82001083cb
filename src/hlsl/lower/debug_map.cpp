#include "hlsl/lower/debug_map.h"

#include <algorithm>

#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {
namespace {

bool is_variable(const Statement* statement) { return statement->kind == StatementKind::Variable; }

// `int a, b;` is a block too, but no scope.
bool is_declaration(const Statement* statement) {
  const auto* block = as<BlockStatement>(statement);
  return block ? !block->statements.empty() && std::ranges::all_of(block->statements, is_variable)
               : is_variable(statement);
}

void add_note(Function& function, ir::VariableId variable, ValueId value) {
  const ir::Types& types = function.module.types;
  const ir::DebugVariable& described = function.module.debug_variables[variable];
  const TypeId type = function.builder.type_of(value);
  const uint32_t count = ir::leaf_count(types, described.type);
  const TypeId held = types[type].kind == ir::TypeKind::Pointer ? types[type].element : type;
  if (count > ir::kMostDebugLeaves || count != ir::leaf_count(types, held)) return;
  const Located located(function, described.loc);
  function.builder.note({.variable = variable, .count = count, .value = value, .location = function.builder.location});
}

}  // namespace

template <class Make>
auto DebugMap::once(const void* node, Make make) -> decltype(make()) {
  const Id<Row> row = index_.intern(
      hash_mix(0, reinterpret_cast<uintptr_t>(node)), [&](Id<Row> old) { return rows_[old].node == node; },
      [&] {
        return rows_.add({node, make().index});
      });
  return {rows_[row].index};
}

ir::ScopeId DebugMap::function_scope(Function& function, const FunctionDeclaration& declaration) {
  return once(&declaration, [&] {
    return function.module.debug_scopes.add({.name = function.module.arena.copy_text(qualified_name(declaration)),
                                             .result = function.types.declared(declaration.type),
                                             .loc = declaration.loc});
  });
}

ir::ScopeId DebugMap::block_scope(Function& function, const BlockStatement& block) {
  if (&block == function.frame->declaration.body || is_declaration(&block) ||
      std::ranges::none_of(block.statements, is_declaration)) {
    return function.scope;
  }
  return once(&block, [&] {
    return function.module.debug_scopes.add({.name = "block", .parent = function.scope, .loc = block.loc});
  });
}

void DebugMap::note_variable(Function& function, const VariableDeclaration& variable, ValueId value) {
  if (!value || !variable.name || variable.type->is(TypeKind::String)) return;
  const auto describe = [&] {
    ir::DebugVariable described{.name = function.module.arena.copy_text(variable.text()),
                                .type = function.types.declared(variable.type),
                                .scope = variable.storage <= Storage::Parameter ? function.scope : ir::ScopeId{},
                                .loc = variable.loc};
    if (variable.storage == Storage::Parameter) {
      const FunctionDeclaration& owner = function.frame->declaration;
      const auto position = std::ranges::find(owner.parameters, &variable) - owner.parameters.begin();
      described.parameter = static_cast<uint32_t>(position) + (owner.receiver ? 2 : 1);
    }
    return function.module.debug_variables.add(described);
  };
  add_note(function, once(&variable, describe), value);
}

void DebugMap::note_each_parameter(Function& function) {
  const Frame& frame = *function.frame;
  const FunctionDeclaration& declaration = frame.declaration;
  if (declaration.receiver) {
    const auto describe = [&] {
      return function.module.debug_variables.add(
          {"this", function.types.declared(declaration.receiver->type), function.scope, 1, declaration.loc});
    };
    add_note(function, once(&declaration.receiver, describe), frame.receiver.value);
  }
  for (const VariableDeclaration* parameter : declaration.parameters) {
    note_variable(function, *parameter, frame.locals[parameter->index].value);
  }
}

}  // namespace sheen::hlsl::lowering
