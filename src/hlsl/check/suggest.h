// "Did you mean" for the names that the checker does not find. Each gives the end of a message, which may be empty.
#pragma once

#include <string>

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// `what` is "type", "function" or "name".
std::string suggest_name(const Context& context, std::string_view what, const Identifier* typed);
// For a field or a method of a struct or an object.
std::string suggest_member(const Context& context, const Type* whole, const Identifier* typed);

}  // namespace sheen::hlsl
