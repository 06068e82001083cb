// The names by which DXIL libraries link: those of Microsoft's C++ ABI, with HLSL's own scalars.
#pragma once

#include <string>
#include <string_view>

#include "hlsl/syntax/declarations.h"

namespace sheen::hlsl::lowering {

// `name` stands for the function's own.
std::string mangle(const FunctionDeclaration& function, std::string_view name);
std::string mangle(const VariableDeclaration& resource);

}  // namespace sheen::hlsl::lowering
