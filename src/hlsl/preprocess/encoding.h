#pragma once

#include <string>

namespace sheen::hlsl {

// Obeys and removes a byte-order mark. Text without one is left as it is, so Latin-1 passes through comments.
// Returns false if the text is not what the mark says.
bool decode_to_utf8(std::string& bytes);

}  // namespace sheen::hlsl
