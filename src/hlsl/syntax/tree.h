// Checked statements, and the program that holds them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/arena.h"
#include "hlsl/syntax/expressions.h"

namespace sheen::hlsl {

enum class StatementKind : uint8_t { Block, Expression, Variable, If, Loop, Switch, Break, Continue, Return, Discard };

struct Statement {
  StatementKind kind;
  SourceLoc loc;
};
using Statements = std::span<Statement*>;

// Names are already resolved, so a block is only a list. An empty statement is an empty block.
struct BlockStatement : Statement {
  static constexpr StatementKind kKind = StatementKind::Block;
  Statements statements;
};

struct ExpressionStatement : Statement {
  static constexpr StatementKind kKind = StatementKind::Expression;
  Expression* expression;
};

// Any variable that a function declares. A static one is in Program::globals too.
struct VariableStatement : Statement {
  static constexpr StatementKind kKind = StatementKind::Variable;
  const VariableDeclaration* variable;
};

struct IfStatement : Statement {
  static constexpr StatementKind kKind = StatementKind::If;
  Attributes attributes;
  Expression* condition;  // A bool.
  Statement* then;
  Statement* otherwise;  // Or none.
};

// `for`, `while` or `do`. What a `for` declares first is in a block around the loop.
struct LoopStatement : Statement {
  static constexpr StatementKind kKind = StatementKind::Loop;
  Attributes attributes;
  bool tests_first;
  bool has_continue;
  Statement* setup;       // Runs before each test: the variable of `while (int x = f())`; or none.
  Expression* condition;  // A bool, or none.
  Expression* step;       // Or none.
  Statement* body;
};

// Labels that stand together, and the statements up to the next label. Control may fall through to the next.
struct SwitchSection {
  std::span<const int64_t> values;
  bool is_default = false;
  Statements statements;
};

// A variable that one section declares is visible in the later ones.
struct SwitchStatement : Statement {
  static constexpr StatementKind kKind = StatementKind::Switch;
  Attributes attributes;
  Expression* selector;  // An integer of 32 or 64 bits.
  std::span<const SwitchSection> sections;
};

struct ReturnStatement : Statement {
  static constexpr StatementKind kKind = StatementKind::Return;
  Expression* value;  // Of the function's plain result type, which may be void; or none.
};

// A mention of a built-in constant from a later Shader Model, which matters only if it is reached.
struct EarlyUse {
  SourceLoc loc;
  const Declaration* constant;
  uint32_t least_minor;
  const FunctionDeclaration* function;  // None at file scope.
};

// A copy of a program points to the original's nodes, and owns none.
struct TreeArena : Arena {
  using Arena::Arena;
  TreeArena() = default;
  TreeArena(const TreeArena& /*original*/) : Arena() {}
};

struct Program {
  TreeArena arena;
  // For what no later declaration at file scope changes, which is most of a tree: expressions, statements, blocks,
  // locals, fields and types. Programs that start alike share it, and copy only `arena`.
  TreeArena lasting;
  Types types{lasting};
  // In source order: each cbuffer and tbuffer, and each variable that is not a local, a parameter or a field.
  std::vector<const Declaration*> globals;
  // In source order, with methods and the instances of templates.
  std::vector<const FunctionDeclaration*> functions;
  std::vector<EarlyUse> early_uses;
  uint32_t struct_count = 0;
  bool has_inline_spirv = false;  // Attributes of it.
};

}  // namespace sheen::hlsl
