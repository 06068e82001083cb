// What the code that an entry point reaches reads and writes. Whatever is never written needs no memory.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/arena.h"
#include "base/diagnostics.h"
#include "hlsl/syntax/tree.h"

namespace sheen::hlsl::lowering {

struct LocalUsage {
  const VariableDeclaration* declaration = nullptr;
  bool is_written = false;  // Other than by its initialiser.
  bool is_atomic = false;   // It is, or holds, the destination of an atomic operation.
  bool escapes = false;     // It is used outside the branch that declares it, as by a later case of a switch.
  uint32_t branch = 0;      // The analysis's own.
};

struct FunctionUsage {
  bool is_reached = false;
  bool is_being_analysed = false;
  bool is_called = false;
  bool writes_receiver = false;
  std::span<LocalUsage> locals;
};

struct GlobalUsage {
  SourceLoc last_use;
  bool is_used = false;
  bool is_written = false;
  bool has_timed_initializer = false;  // It may write, or read what others write, so it must run only once.
  // A function's static whose first value depends on when control first passes it.
  bool is_initialized_in_place = false;
};

struct Usage {
  const FunctionUsage& operator[](const FunctionDeclaration& function) const { return functions[function.index]; }

  std::vector<FunctionUsage> functions;  // As Program::functions.
  std::vector<GlobalUsage> globals;      // As Program::globals.
  bool has_precise = false;
};

// Such a variable is only a name for its initialiser, so even the methods of a local struct may use it.
inline bool is_named_constant(const VariableDeclaration& variable) {
  return variable.storage == Storage::Local && variable.modifiers.has(Modifier::Const) &&
         as<ConstantExpression>(variable.initializer);
}

// Reports recursion.
Usage find_usage(const Program& program, std::span<const FunctionDeclaration* const> roots, Arena& arena,
                 Diagnostics& diagnostics);

}  // namespace sheen::hlsl::lowering
