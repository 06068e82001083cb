// Holds attributes to their rows in attributes.def.
#pragma once

#include <optional>

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// Nothing for one that does not concern this compile; an unknown one also gets a warning.
std::optional<AttributeKind> find_attribute_kind(Context& context, std::string_view name, SourceLoc loc);
std::optional<Attribute> check_attribute(Context& context, AttributeKind kind, Expressions arguments, SourceLoc loc);
// Reports those that cannot stand at any of these sites.
void check_attribute_sites(Context& context, Attributes attributes, Flags<AttributeSite> sites);

// attribute_rules.cpp
// False if the attribute is to be dropped. A word from a list is also given as `integers[0]`, counted from one.
bool check_attribute_values(Context& context, Attribute& attribute);
// For an `if`, a loop or a `switch`.
void check_statement_attributes(Context& context, Attributes attributes, const Statement& statement);
void check_function_attributes(Context& context, const FunctionDeclaration& function);

}  // namespace sheen::hlsl
