// What all the functions of one shader share while they are lowered.
#pragma once

#include <optional>
#include <vector>

#include "base/hash_index.h"
#include "hlsl/lower/debug_map.h"
#include "hlsl/lower/function.h"
#include "hlsl/lower/usage.h"

namespace sheen::hlsl::lowering {

// Where a variable of Program::globals lives. At most one of the first three is set.
struct Home {
  ValueId constant;
  ir::GlobalId global;
  ir::GlobalId block;             // The constant buffer that holds it...
  std::optional<uint32_t> field;  // ...as this field, or else as its whole contents.
  ir::GlobalId first_resource;    // Resources inside a struct or a cbuffer are consecutive globals.
  ir::GlobalId is_initialized;    // For a static that is initialised in place, or is persistent.
  bool is_being_initialized = false;
  bool is_persistent = false;          // A static that keeps its value between the calls of exported functions.
  bool is_unknown_to_exports = false;  // A static that they must leave alone, since a shader may be what calls them.
};

// A function is lowered once for each list of IR types that it is called with. They differ in the space that `this` or
// an atomic's destination points into, and in the size of an array whose parameter has none.
struct Instance {
  const FunctionDeclaration* declaration;
  std::span<const TypeId> parameters;  // `this` first.
};

// One parameter of an entry point, in one direction, or its result.
struct Port {
  const Type* type = nullptr;  // Of one vertex.
  uint32_t vertices = 0;       // Zero unless it is an array over vertices or control points.
  std::span<const struct PortLeaf> leaves;
};

struct Stream {
  const Type* type;
  Port vertex;
};

struct Shader {
  Shader(const Program& source, const LanguageOptions& language, ir::Module& result, Diagnostics& reports)
      : program(source), options(language), module(result), diagnostics(reports) {}

  const Program& program;
  const LanguageOptions& options;
  ir::Module& module;
  Diagnostics& diagnostics;
  Arena arena;
  TypeMap types{program, options, module};
  Usage usage;
  DebugMap debug{options};
  std::vector<Home> homes = std::vector<Home>(program.globals.size());
  std::optional<std::vector<const VariableDeclaration*>> to_initialize;  // Listed for the first entry point.
  Table<ir::FunctionId, Instance> instances;  // As Module::functions. An entry point's wrapper has no declaration.
  HashIndex<ir::FunctionId> instance_index;
  ir::FunctionId next_to_lower{0};
  bool has_ignored_qualifiers = false;
  bool keeps_declarations = false;                   // A function that is only declared can be called, and has no code.
  std::vector<const FunctionDeclaration*> outlined;  // In a DXIL library: called by their symbols, not inlined.

  // Of the entry point at hand. What several call is lowered for each, since its meaning can depend on these.
  ir::Stage stage = options.profile.stage;
  std::vector<Stream> streams;
};

// An entry point or an exported function.
struct Root {
  const FunctionDeclaration* function;
  ir::Stage stage;
  std::string_view name;     // Which -exports can change.
  bool is_internal = false;  // It is there only because it is `[noinline]`.
};

// The part of a function's state that belongs to its source.
struct Frame {
  struct Local {
    ValueId value;
    bool is_pointer = false;
  };

  const FunctionDeclaration& declaration;
  std::span<const LocalUsage> usage;
  std::span<Local> locals;
  Local receiver;
};

}  // namespace sheen::hlsl::lowering
