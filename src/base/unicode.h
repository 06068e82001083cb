// Between UTF-8 and the other encodings of Unicode.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sheen {

// UTF-32 is first, since its little-endian mark begins with UTF-16's.
enum class Encoding : uint8_t { Utf32, Utf32BigEndian, Utf16, Utf16BigEndian, Utf8 };

inline constexpr Encoding kWideEncoding = sizeof(wchar_t) == 2 ? Encoding::Utf16 : Encoding::Utf32;

std::string_view byte_order_mark(Encoding encoding);
std::optional<Encoding> marked_encoding(std::string_view bytes);
// Puts a byte-order mark before text that has none.
void assume_encoding(std::string& bytes, Encoding encoding);

// Obeys and removes a byte-order mark, if there is one. Returns false if the text is not what the mark says.
bool obey_byte_order_mark(std::string& bytes);
// Writes no mark. What is not UTF-8 becomes U+FFFD.
std::string encode(std::string_view text, Encoding encoding);

}  // namespace sheen
