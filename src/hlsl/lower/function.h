// The state of one function while it is lowered, and the values of its expressions.
#pragma once

#include <span>

#include "base/arena.h"
#include "base/diagnostics.h"
#include "hlsl/language.h"
#include "hlsl/lower/type_map.h"
#include "hlsl/syntax/tree.h"
#include "ir/builder.h"

namespace sheen::hlsl::lowering {

using ir::Op;
using ir::TypeId;
using ir::ValueId;
using ir::ValueList;
using ir::Values;

struct Frame;
struct Shader;

struct Function {
  explicit Function(Shader& shader);

  // Gives the instructions that follow this location.
  void locate(SourceLoc where) {
    builder.location = scope ? module.in_scope(where, scope) : ir::Location{where.offset};
  }
  SourceLoc loc() const { return module.source_loc(builder.location); }

  Shader& shader;
  const LanguageOptions& options;
  Diagnostics& diagnostics;
  ir::Module& module;
  TypeMap& types;
  Arena& arena;  // Lasts as long as lowering does.
  ir::Builder builder;
  Frame* frame = nullptr;  // None in the code around an entry point.
  ir::ScopeId scope;       // None there too, and without debug information.
};

// Gives instructions a location for as long as it lives.
class Located {
 public:
  Located(Function& function, SourceLoc loc) : builder_(function.builder), outer_(builder_.location) {
    function.locate(loc);
  }
  Located(const Located&) = delete;
  Located& operator=(const Located&) = delete;
  ~Located() { builder_.location = outer_; }

 private:
  ir::Builder& builder_;
  ir::Location outer_;
};

// The literal that an expression is or names, if any.
inline const StringExpression* string_of(const Expression* expression) {
  while (const auto* variable = as<VariableExpression>(expression)) expression = variable->variable->initializer;
  return as<StringExpression>(expression);
}

// Evaluates the expression; none for a void one. It leaves the builder's location as it found it.
ValueId value(Function& function, const Expression& expression);

// Both operands have the numeric type `type`, and both are already evaluated: nothing short-circuits.
ValueId apply(Function& function, BinaryOperator op, const Type* type, ValueId left, ValueId right);

// An intrinsic or a method of an object, with the builder at the call's location. None for a void one.
ValueId lower_intrinsic(Function& function, const IntrinsicCallExpression& call);

// A geometry stream's two methods. `stream` is the value of an expression of type `type`.
void append_to_stream(Function& function, const Type* type, ValueId stream, ValueId vertex);
void restart_strip(Function& function, const Type* type, ValueId stream);

}  // namespace sheen::hlsl::lowering
