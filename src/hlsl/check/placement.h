// The rules for what follows a declaration's colon: semantics, registers and offsets.
#pragma once

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// As soon as it is read, whatever it is on.
void check_semantic(Context& context, Identifier* semantic, SourceLoc loc);
void check_result_semantic(Context& context, const FunctionDeclaration& function);
// For a variable that has its storage and some annotations.
void check_annotations(Context& context, const VariableDeclaration& variable, bool is_local);
// At the closing brace.
void check_buffer_offsets(Context& context, const BufferDeclaration& buffer);

}  // namespace sheen::hlsl
