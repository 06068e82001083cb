// Text as callers give and take it. Inside the library all of it is UTF-8.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "dxcompiler/abi/dxc.h"

namespace sheen::com {

// Null is empty. Throws if the text is malformed.
std::string narrow(WideText text);
std::wstring widen(std::string_view text);

// A copy that tells its encoding by a byte-order mark, if that is one of Unicode's.
std::string with_mark(std::string_view bytes, CodePage encoding);
// Without a mark or a terminator; nothing if it is malformed. Text in other code pages passes as it is.
std::optional<std::string> to_utf8(std::string_view bytes, CodePage encoding);

// How DXC spells a path to include handlers and in PDBs: with the system's slashes, and `./` before a relative one.
std::string native_path(std::string_view path);

}  // namespace sheen::com
