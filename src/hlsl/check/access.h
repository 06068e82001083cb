// Expressions that name a thing or a part of one.
#pragma once

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// As `Names::find`, or with a qualifier `Names::find_member`, with the built-in names in place.
Binding* look_up(Context& context, const Scope* qualifier, Identifier* name);

// Reports that there is no such `what`: "type", "function" or "name".
Expression* report_undeclared(Context& context, std::string_view what, const Identifier* name, SourceLoc loc);
Expression* report_no_member(Context& context, std::string_view what, const Type* whole, const Identifier* name,
                             SourceLoc loc);

// A variable, a field of `this` or a constant.
Expression* check_name(Context& context, const Declaration& declaration, SourceLoc loc);
Expression* check_this(Context& context, SourceLoc loc);
// A field or a swizzle. `qualifier` is the base class that the source named, or none.
Expression* check_member(Context& context, Expression* base, const Scope* qualifier, const Identifier* name,
                         SourceLoc loc);
Expression* check_index(Context& context, Expression* base, Expression* index, SourceLoc loc);

}  // namespace sheen::hlsl
