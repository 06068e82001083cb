// The values of number, character and string tokens.
#pragma once

#include <string>

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// With any swizzle that the token ends in, as `1.xxx` does.
Expression* read_number(Context& context, const Token& token);
Expression* read_character(Context& context, const Token& token);
// Without its quotes, and with its escapes resolved.
std::string read_string(const Token& token);

}  // namespace sheen::hlsl
