// Variables that outlive a call: what the application binds is in uniforms.cpp, and the rest in statics.cpp.
#pragma once

#include "hlsl/lower/place.h"

namespace sheen::hlsl::lowering {

// Adds a global for each resource and constant buffer, in the order in which the target assigns registers.
void declare_uniforms(Shader& shader);
// For a variable that a constant buffer holds at `pointer`, with any resources in it put back. A struct of nothing but
// resources may have no pointer.
Place uniform_place(Function& function, const VariableDeclaration& variable, const Type* type, ValueId pointer);
// A pointer to what a constant buffer or a structured buffer holds.
ValueId contents(Function& function, ValueId handle);

// Gives each used static its first value, at the start of an entry point.
void initialize_statics(Function& function);
// Where a function declares a static.
void pass_static(Function& function, const VariableDeclaration& variable);
Place global_place(Function& function, const VariableDeclaration& variable);

enum class Filling : uint8_t { Undefined, Zero };
// What a variable without an initialiser holds. Each ray query in it is a new one.
ValueId default_value(Function& function, const Type* type, Filling filling);

}  // namespace sheen::hlsl::lowering
