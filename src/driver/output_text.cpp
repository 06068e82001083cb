#include "driver/output_text.h"

#include <cstdint>

#include "base/format.h"

namespace sheen::driver {
namespace {

void append_make_path(std::string& text, std::string_view path) {
  for (const char c : path) {
    if (c == ' ' || c == '#') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
}

}  // namespace

std::string header_text(std::string_view variable, std::string_view object, std::string_view listing) {
  constexpr size_t kBytesPerLine = 16;
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text = listing.empty() ? "" : format("#if 0\n{}\n#endif\n\n", listing);
  text += format("const unsigned char {}[] = {{", variable);
  for (size_t i = 0; i < object.size(); ++i) {
    const auto byte = static_cast<uint8_t>(object[i]);
    if (i % kBytesPerLine == 0) text += "\n ";
    text += {' ', '0', 'x', kDigits[byte >> 4], kDigits[byte & 15], ','};
  }
  return text + "\n};\n";
}

std::string depfile_text(std::span<const std::string> targets, std::span<const std::string> dependencies) {
  std::string text;
  for (const std::string& target : targets) append_make_path(text += text.empty() ? "" : " ", target);
  text += ':';
  for (const std::string& dependency : dependencies) append_make_path(text += " \\\n  ", dependency);
  return text + '\n';
}

}  // namespace sheen::driver
