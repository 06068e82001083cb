// The rules for declaring things.
#pragma once

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// Binds the declaration's name in its scope, unless that would be a redefinition.
void bind_name(Context& context, Declaration& declaration);

enum class Site : uint8_t { Local, Parameter, Field, Global, Function, Method, Typedef };

// Reports the modifiers that a declaration at this site cannot have.
void check_modifiers(Context& context, Site site, Modifiers modifiers, const Type* type, SourceLoc loc);
void report_repeated(Context& context, Modifier modifier, SourceLoc loc);
// Applies `unsigned`, `row_major`, `unorm` and their kin.
const Type* modify_type(Context& context, const Type* type, Modifiers modifiers, SourceLoc loc);
// `size` is none for `[]`.
const Type* make_array(Context& context, const Type* element, const Expression* size, SourceLoc loc);

// Unless its type is complete or an unbounded array, reports that and gives it the error type.
void require_complete(Context& context, Declaration& declaration);
// Gives the variable its storage and number and checks its type and annotations. It is not yet bound.
void place_variable(Context& context, VariableDeclaration& variable, Site site);
// `initializer` is none if it has none.
void initialize_variable(Context& context, VariableDeclaration& variable, Expression* initializer);
// For -Gec, binds a uniform's name to a static copy of it, which the shader may then write.
void shadow_uniform(Context& context, const VariableDeclaration& uniform);
void set_bit_width(Context& context, VariableDeclaration& field, const Expression* width);

// Enters a function in the program, without binding it.
void add_function(Context& context, FunctionDeclaration& function);
// Gives the earlier declaration that has its signature, or else binds and gives this one. A qualified name must have
// been declared.
FunctionDeclaration& declare_function(Context& context, FunctionDeclaration& function, bool is_qualified);
bool have_same_parameters(const FunctionDeclaration& a, const FunctionDeclaration& b);
// Adds the defaults, modifiers and attributes of a later declaration.
void adopt_prototype(Context& context, FunctionDeclaration& function, const FunctionDeclaration& later);
// Gives a declared function the parameters, annotations and pending body of its definition.
void adopt_definition(Context& context, FunctionDeclaration& function, const FunctionDeclaration& definition);

// An incomplete struct, declared in the current scope but not bound there.
StructDeclaration* add_struct(Context& context, Identifier* name, SourceLoc loc);
void apply_attributes(StructDeclaration& structure, Attributes attributes);
// The field that holds a base class; none for an interface or after an error.
VariableDeclaration* add_base(Context& context, StructDeclaration& structure, const Type* base, SourceLoc loc);
// Numbers the fields' storage units and completes the struct. The fields are already bound among its members.
void complete_struct(Context& context, StructDeclaration& structure, std::span<VariableDeclaration* const> fields);

// Earlier versions have the feature too, with a warning.
void note_202x(Context& context, SourceLoc loc, std::string_view feature);

}  // namespace sheen::hlsl
