// The IR's type for each of HLSL's.
#pragma once

#include <vector>

#include "hlsl/language.h"
#include "hlsl/syntax/tree.h"
#include "ir/module.h"

namespace sheen::hlsl::lowering {

// A patch is an array, a stream is its u32 index, and an enum is its underlying scalar.
class TypeMap {
 public:
  TypeMap(const Program& program, const LanguageOptions& options, ir::Module& module);

  ir::TypeId declared(const Type* type);
  ir::TypeId value(const Type* type) { return module_.types.value_type(declared(type)); }
  // A field of a struct, or a member of a cbuffer.
  ir::Field field(const VariableDeclaration& variable);

 private:
  ir::TypeId structure(const StructDeclaration& declaration);
  ir::TypeId object(const Type* type);

  const LanguageOptions& options_;
  ir::Module& module_;
  std::vector<ir::TypeId> structs_;  // By StructDeclaration::index.
};

}  // namespace sheen::hlsl::lowering
