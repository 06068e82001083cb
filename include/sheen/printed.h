// Reads what a shader printed, once `-buffer_printf` has sent its `printf` calls to a buffer.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sheen/export.h"

namespace sheen {

struct Printed {
  std::vector<std::string> calls;  // The text of each, in the order in which they reached the buffer.
  bool is_truncated = false;       // The buffer was full, and later calls were lost.
  std::string error;               // Why the rest could not be read, if it could not.
};

// `formats` is the text that the compile printed, which is CompileResult::text. Any bytes are safe.
SHEEN_API Printed decode_printed(std::string_view formats, std::span<const std::byte> buffer);

}  // namespace sheen
