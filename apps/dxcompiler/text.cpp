#include "dxcompiler/text.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "base/unicode.h"
#include "sheen/file_source.h"

namespace sheen::com {
namespace {

#ifdef _WIN32
constexpr char kSlash = '\\';
#else
constexpr char kSlash = '/';
#endif

std::optional<Encoding> unicode_encoding(CodePage encoding) {
  switch (encoding) {
    case CodePage::Utf8: return Encoding::Utf8;
    case CodePage::Utf16: return Encoding::Utf16;
    case CodePage::Utf16BigEndian: return Encoding::Utf16BigEndian;
    case CodePage::Utf32: return Encoding::Utf32;
    case CodePage::Utf32BigEndian: return Encoding::Utf32BigEndian;
    default: return std::nullopt;
  }
}

}  // namespace

std::string narrow(WideText text) {
  const std::wstring_view wide = text ? text : L"";
  std::optional<std::string> narrowed =
      to_utf8({reinterpret_cast<const char*>(wide.data()), wide.size() * sizeof(wchar_t)}, CodePage::Wide);
  if (!narrowed) throw std::invalid_argument("malformed text");
  return std::move(*narrowed);
}

std::wstring widen(std::string_view text) {
  const std::string bytes = encode(text, kWideEncoding);
  std::wstring wide(bytes.size() / sizeof(wchar_t), 0);
  std::memcpy(wide.data(), bytes.data(), bytes.size());
  return wide;
}

std::string with_mark(std::string_view bytes, CodePage encoding) {
  std::string marked;
  marked.reserve(sizeof(char32_t) + bytes.size() + File::kSpareCapacity);
  marked = bytes;
  if (const std::optional<Encoding> known = unicode_encoding(encoding)) assume_encoding(marked, *known);
  return marked;
}

std::optional<std::string> to_utf8(std::string_view bytes, CodePage encoding) {
  std::string text = with_mark(bytes, encoding);
  if (!obey_byte_order_mark(text)) return std::nullopt;
  if (text.ends_with('\0')) text.pop_back();
  return text;
}

std::string native_path(std::string_view path) {
  std::string native(path);
  std::ranges::replace(native, kSlash == '/' ? '\\' : '/', kSlash);
  const bool has_drive = native.size() > 2 && native[1] == ':' && native[2] == kSlash;
  const bool has_root = native.starts_with(kSlash == '/' ? "/" : R"(\\)");
  const std::string here{'.', kSlash};
  if (has_drive || has_root || native.starts_with(here)) return native;
  return here + native.substr(native.starts_with(kSlash) ? 1 : 0);
}

}  // namespace sheen::com
