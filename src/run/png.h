// Textures to and from PNG files. No colour space is converted.
#pragma once

#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "base/text.h"
#include "run/pipeline.h"

namespace sheen::run {

constexpr bool is_png(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }
constexpr bool has_png_name(std::string_view path) {
  return equal_ignoring_case(path.substr(std::min(path.rfind('.'), path.size())), ".png");
}

// Gives the pixels in the buffer's format and channels, and sets `size`. Errors are fatal.
Bytes decode_png(std::string_view png, const Buffer& buffer, Extent& size, SourceLoc loc, Diagnostics& diagnostics);

// The largest mip, with layers, slices and array elements one under another. A buffer that is no texture is one row.
std::string encode_png(const Buffer& buffer, Diagnostics& diagnostics);

}  // namespace sheen::run
