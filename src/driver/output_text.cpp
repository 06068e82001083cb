#include "driver/output_text.h"

#include <cstdint>

#include "base/format.h"

namespace sheen::driver {
namespace {

// As Make, Ninja and CMake all read it. They share no escape for the characters below, but to Make a `?`
// matches one, and to the others it names a missing file, which only costs a rebuild.
void append_make_path(std::string& text, std::string_view path) {
  size_t backslashes = 0;
  for (size_t i = 0; i < path.size(); ++i) {
    const char c = path[i];
    const bool ends_drive = c == ':' && i == 1 && path.find_first_of("/\\") == 2;
    if (c == ' ' || c == '#' || (c == ':' && !ends_drive)) text.append(backslashes + 1, '\\');
    if (c == '$') text += '$';
    const bool is_inexpressible =
        std::string_view(i + 1 == path.size() ? "\n\r\t;|\\)" : "\n\r\t;|").find(c) != std::string_view::npos;
    text += is_inexpressible ? '?' : c;
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
}

// A C compiler still finds comments, directives, splices, trigraphs and raw strings in the text that `#if 0` skips. The
// listing's own escapes keep the names in it from making any.
void append_skipped_line(std::string& text, std::string_view line) {
  const bool has_plain_names = !line.starts_with('!') && !line.starts_with('@');
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const char before = i == 0 ? '\n' : line[i - 1];
    const bool is_first = (c == '#' || c == '%') && line.find_first_not_of(" \t\v\f") == i;
    const bool is_active = (c == '*' && before == '/') || (c == '?' && before == '?') ||
                           (c == '"' && before == 'R' && has_plain_names) ||
                           (c == '\\' && line.find_first_not_of(" \t", i + 1) == std::string_view::npos) || c == '\r' ||
                           c == '\0' || (is_first && (c == '#' || line.substr(i).starts_with("%:")));
    if (is_active) {
      text += format("\\{:02X}", unsigned{static_cast<uint8_t>(c)});
    } else {
      text += c;
    }
  }
  text += '\n';
}

}  // namespace

std::string header_text(std::string_view variable, std::string_view object, std::string_view listing) {
  constexpr size_t kBytesPerLine = 16;
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  if (!listing.empty()) {
    text = "#if 0\n";
    for (size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
      end = listing.find('\n', start);
      append_skipped_line(text, listing.substr(start, end - start));
    }
    text += "#endif\n\n";
  }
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
