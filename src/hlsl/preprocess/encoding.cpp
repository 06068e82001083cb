#include "hlsl/preprocess/encoding.h"

#include <utf8/checked.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <iterator>
#include <string_view>

namespace sheen::hlsl {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  std::string_view mark;
  size_t unit_size;
  std::endian order;
};

// UTF-32 is first, since its little-endian mark begins with UTF-16's.
constexpr Encoding kEncodings[] = {
    {"\xff\xfe\0\0"sv, 4, std::endian::little}, {"\0\0\xfe\xff"sv, 4, std::endian::big},
    {"\xff\xfe"sv, 2, std::endian::little},     {"\xfe\xff"sv, 2, std::endian::big},
    {"\xef\xbb\xbf"sv, 1, std::endian::big},
};

bool convert(std::string& bytes, const Encoding& encoding) {
  if (bytes.size() % encoding.unit_size != 0) return false;
  std::u32string units(bytes.size() / encoding.unit_size, 0);
  for (size_t i = 0; i < bytes.size(); ++i) {
    const size_t within = i % encoding.unit_size;
    const size_t place = encoding.order == std::endian::little ? within : encoding.unit_size - 1 - within;
    units[i / encoding.unit_size] |= char32_t{static_cast<uint8_t>(bytes[i])} << (8 * place);
  }
  bytes.clear();
  try {
    if (encoding.unit_size == 2) {
      utf8::utf16to8(units.begin(), units.end(), std::back_inserter(bytes));
    } else {
      utf8::utf32to8(units.begin(), units.end(), std::back_inserter(bytes));
    }
  } catch (const utf8::exception&) {
    return false;
  }
  return true;
}

}  // namespace

bool decode_to_utf8(std::string& bytes) {
  const auto* encoding = std::ranges::find_if(kEncodings, [&](const Encoding& e) { return bytes.starts_with(e.mark); });
  if (encoding != std::end(kEncodings)) {
    bytes.erase(0, encoding->mark.size());
    if (encoding->unit_size > 1 && !convert(bytes, *encoding)) return false;
  }
  // Some callers count a C string's terminator.
  bytes.erase(bytes.find_last_not_of('\0') + 1);
  // Line numbers count line feeds.
  if (bytes.find('\n') == std::string::npos) std::ranges::replace(bytes, '\r', '\n');
  return true;
}

}  // namespace sheen::hlsl
