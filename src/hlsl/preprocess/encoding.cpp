#include "hlsl/preprocess/encoding.h"

#include <algorithm>

#include "base/unicode.h"

namespace sheen::hlsl {

bool decode_to_utf8(std::string& bytes) {
  if (!obey_byte_order_mark(bytes)) return false;
  // Some callers count a C string's terminator.
  bytes.erase(bytes.find_last_not_of('\0') + 1);
  // Line numbers count line feeds.
  if (bytes.find('\n') == std::string::npos) std::ranges::replace(bytes, '\r', '\n');
  return true;
}

}  // namespace sheen::hlsl
