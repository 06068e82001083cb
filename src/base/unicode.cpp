#include "base/unicode.h"

#include <utf8/checked.h>

#include <algorithm>
#include <bit>
#include <iterator>

namespace sheen {
namespace {

using namespace std::string_view_literals;

struct EncodingInfo {
  std::string_view mark;
  size_t unit_size;
  std::endian order;

  size_t shift_of(size_t byte) const {
    const size_t within = byte % unit_size;
    return 8 * (order == std::endian::little ? within : unit_size - 1 - within);
  }
};

constexpr EncodingInfo kEncodings[] = {
    {"\xff\xfe\0\0"sv, 4, std::endian::little}, {"\0\0\xfe\xff"sv, 4, std::endian::big},
    {"\xff\xfe"sv, 2, std::endian::little},     {"\xfe\xff"sv, 2, std::endian::big},
    {"\xef\xbb\xbf"sv, 1, std::endian::big},
};

const EncodingInfo& layout_of(Encoding encoding) { return kEncodings[static_cast<size_t>(encoding)]; }

bool decode(std::string& bytes, const EncodingInfo& encoding) {
  if (bytes.size() % encoding.unit_size != 0) return false;
  std::u32string units(bytes.size() / encoding.unit_size, 0);
  for (size_t i = 0; i < bytes.size(); ++i)
    units[i / encoding.unit_size] |= char32_t{static_cast<uint8_t>(bytes[i])} << encoding.shift_of(i);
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

std::string_view byte_order_mark(Encoding encoding) { return layout_of(encoding).mark; }

std::optional<Encoding> marked_encoding(std::string_view bytes) {
  const auto* found =
      std::ranges::find_if(kEncodings, [&](const EncodingInfo& e) { return bytes.starts_with(e.mark); });
  return found == std::end(kEncodings) ? std::nullopt : std::optional(static_cast<Encoding>(found - kEncodings));
}

void assume_encoding(std::string& bytes, Encoding encoding) {
  // A mark before a UTF-16 null would read as UTF-32's, so text that is only terminators is emptied.
  if (bytes.find_first_not_of('\0') == std::string::npos) bytes.clear();
  if (!marked_encoding(bytes)) bytes.insert(0, byte_order_mark(encoding));
}

bool obey_byte_order_mark(std::string& bytes) {
  const std::optional<Encoding> encoding = marked_encoding(bytes);
  if (!encoding) return true;
  bytes.erase(0, byte_order_mark(*encoding).size());
  return encoding == Encoding::Utf8 || decode(bytes, layout_of(*encoding));
}

std::string encode(std::string_view text, Encoding encoding) {
  // The library throws at a sequence that the end of its input cuts short, so the input gets a last character.
  const std::string closed = std::string(text) + ' ';
  std::string valid;
  utf8::replace_invalid(closed.begin(), closed.end(), std::back_inserter(valid));
  valid.pop_back();
  const EncodingInfo& layout = layout_of(encoding);
  if (layout.unit_size == 1) return valid;
  std::u32string units;
  if (layout.unit_size == 2) {
    utf8::utf8to16(valid.begin(), valid.end(), std::back_inserter(units));
  } else {
    utf8::utf8to32(valid.begin(), valid.end(), std::back_inserter(units));
  }
  std::string bytes(units.size() * layout.unit_size, 0);
  for (size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<char>(units[i / layout.unit_size] >> layout.shift_of(i));
  return bytes;
}

}  // namespace sheen
