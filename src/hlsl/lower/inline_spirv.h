// Inline SPIR-V and buffer pointers. Their types are in spirv_types.cpp.
#pragma once

#include "hlsl/lower/function.h"
#include "hlsl/lower/place.h"
#include "hlsl/syntax/spirv_types.h"

namespace sheen::hlsl::lowering {

// Whether a call of it is an instruction, or defines a type.
bool is_inline_spirv(const FunctionDeclaration& function);
// None for a void one.
ValueId call_inline_spirv(Function& function, const CallExpression& call);
// Those that the entry point's attributes name.
void add_execution_modes(Function& function, const FunctionDeclaration& entry);

// What a buffer pointer of this type points to.
Place pointee_place(Function& function, const Type* type, ValueId pointer);
// At least one of the types is a buffer pointer, and the other is one or an integer.
ValueId convert_buffer_pointer(Function& function, ValueId value, const Type* from, const Type* to);

ir::SpirvDecorations decorations_of(ir::Module& module, Attributes attributes);
// Whether the variable is a built-in, or names a storage class other than a function's.
bool names_spirv_storage(const VariableDeclaration& variable);
// None for any other variable.
ir::GlobalId add_spirv_variable(Shader& shader, const VariableDeclaration& variable);
// Once all is lowered: gives globals their decorations, and the module the capabilities and extensions that are named.
void finish_inline_spirv(Shader& shader);

}  // namespace sheen::hlsl::lowering
