// Links DXIL libraries into a shader, or into another library. See docs/libraries.md.
#pragma once

#include <span>
#include <string_view>

#include "sheen/compile.h"
#include "sheen/export.h"

namespace sheen {

struct LinkInput {
  std::string_view name;  // For messages.
  std::string_view container;
};

// `arguments` are those of `-link` without its files: `-T`, and `-E` or `-exports`.
SHEEN_API CompileResult link(std::span<const LinkInput> libraries, std::span<const std::string_view> arguments);

}  // namespace sheen
