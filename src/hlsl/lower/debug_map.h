// The IR's debug scopes and variables for the source's. It does nothing unless debug information is asked for.
#pragma once

#include "base/hash_index.h"
#include "hlsl/lower/function.h"

namespace sheen::hlsl::lowering {

class DebugMap {
 public:
  explicit DebugMap(const LanguageOptions& options) : is_wanted_(options.has_debug_info) {}

  // None if it is not wanted.
  ir::ScopeId scope_of(Function& function, const FunctionDeclaration& declaration) {
    return is_wanted_ ? function_scope(function, declaration) : ir::ScopeId{};
  }
  // The function's current scope, unless the block declares something.
  ir::ScopeId scope_of(Function& function, const BlockStatement& block) {
    return is_wanted_ ? block_scope(function, block) : ir::ScopeId{};
  }
  // From here on the variable is `value`, or lives where that points.
  void note(Function& function, const VariableDeclaration& variable, ValueId value) {
    if (is_wanted_) note_variable(function, variable, value);
  }
  void note_parameters(Function& function) {
    if (is_wanted_) note_each_parameter(function);
  }

 private:
  struct Row {
    const void* node;
    uint32_t index;
  };

  ir::ScopeId function_scope(Function& function, const FunctionDeclaration& declaration);
  ir::ScopeId block_scope(Function& function, const BlockStatement& block);
  void note_variable(Function& function, const VariableDeclaration& variable, ValueId value);
  void note_each_parameter(Function& function);
  // A function may be lowered more than once, but is described once.
  template <class Make>
  auto once(const void* node, Make make) -> decltype(make());

  bool is_wanted_;
  Table<Id<Row>, Row> rows_;
  HashIndex<Id<Row>> index_;
};

}  // namespace sheen::hlsl::lowering
