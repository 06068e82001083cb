// The rules of work graphs that need no more than the source.
#pragma once

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// The ranges of the values. Does nothing for an attribute that is not a node's.
void check_node_attribute(Context& context, const Attribute& attribute, Expressions arguments);
// Why the type cannot be a record; empty if it can.
std::string explain_bad_record(const LanguageOptions& options, const Type* type);
// Does nothing unless the function has a `shader` attribute.
void check_node_shader(Context& context, const FunctionDeclaration& function);

}  // namespace sheen::hlsl
