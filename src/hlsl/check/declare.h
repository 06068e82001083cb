// The rules for declaring things.
#pragma once

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// An incomplete struct, declared in the current scope but not bound there.
StructDeclaration* add_struct(Context& context, Identifier* name, SourceLoc loc);
// Numbers the fields' storage units and completes the struct. The fields are already bound among its members.
void complete_struct(Context& context, StructDeclaration& structure, std::span<VariableDeclaration* const> fields);

}  // namespace sheen::hlsl
