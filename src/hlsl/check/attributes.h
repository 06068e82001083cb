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

}  // namespace sheen::hlsl
