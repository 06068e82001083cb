// Root signatures apart from their shaders: in containers of their own, and moved between containers.
#pragma once

#include <string>
#include <string_view>

#include "base/diagnostics.h"

namespace sheen::dxil {

// Each takes and gives whole containers. Damage to one is a fatal error; after any other error the result is empty.
std::string compile_root_signature(std::string_view text, SourceLoc loc, uint32_t minor, Diagnostics& diagnostics);
std::string extract_root_signature(std::string_view shader, Diagnostics& diagnostics);
// Reports each resource of the shader that the signature does not bind.
void verify_root_signature(std::string_view shader, std::string_view signature, Diagnostics& diagnostics);
// The result is signed only if the shader was.
std::string replace_root_signature(std::string_view shader, std::string_view signature, Diagnostics& diagnostics);

}  // namespace sheen::dxil
