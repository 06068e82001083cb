#include "driver/response_files.h"

#include <algorithm>

#include "hlsl/preprocess/encoding.h"

namespace sheen::driver {
namespace {

constexpr size_t kMostResponseFiles = 256;
constexpr std::string_view kBlanks = " \t\r\n";

// Removes one argument from the front of `text`.
std::string take_argument(std::string_view& text) {
  std::string argument;
  bool is_quoted = false;
  while (!text.empty() && text[0] != '\n' && text[0] != '\r' && (is_quoted || kBlanks.find(text[0]) == kBlanks.npos)) {
    const size_t backslashes = std::min(text.find_first_not_of('\\'), text.size());
    if (backslashes < text.size() && text[backslashes] == '"') {
      argument.append(backslashes / 2, '\\').append(backslashes % 2, '"');
      is_quoted ^= backslashes % 2 == 0;
      text.remove_prefix(backslashes + 1);
    } else {
      const size_t plain = std::max<size_t>(backslashes, 1);
      argument += text.substr(0, plain);
      text.remove_prefix(plain);
    }
  }
  return argument;
}

}  // namespace

void decode_text(std::string_view path, std::string& bytes, Diagnostics& diagnostics) {
  if (!hlsl::decode_to_utf8(bytes)) {
    diagnostics.fatal({}, "'{}' is not in the encoding that its byte-order mark names", path);
  }
}

std::string read_text_file(const std::string& path, std::string_view kind, FileSource& files,
                           Diagnostics& diagnostics) {
  File file;
  if (const std::error_code error = files.read_named(path, file)) {
    diagnostics.fatal({}, "cannot read {} '{}': {}", kind, path, error.message());
  }
  decode_text(path, file.bytes, diagnostics);
  return std::move(file.bytes);
}

std::vector<std::string> split_arguments(std::string_view text) {
  std::vector<std::string> arguments;
  for (bool starts_line = true; !text.empty();) {
    if (kBlanks.find(text[0]) != std::string_view::npos) {
      starts_line |= text[0] == '\n';
      text.remove_prefix(1);
    } else if (starts_line && text[0] == '#') {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else {
      arguments.push_back(take_argument(text));
      starts_line = false;
    }
  }
  return arguments;
}

std::vector<std::string> expand_response_files(std::span<const std::string_view> arguments, FileSource& files,
                                               std::vector<std::string>& paths_read, Diagnostics& diagnostics) {
  std::vector<std::string> expanded;
  std::vector<std::string> stack(arguments.rbegin(), arguments.rend());
  while (!stack.empty()) {
    std::string argument = std::move(stack.back());
    stack.pop_back();
    if (!argument.starts_with('@')) {
      expanded.push_back(std::move(argument));
      continue;
    }
    const std::string& path = paths_read.emplace_back(argument.substr(1));
    if (paths_read.size() > kMostResponseFiles) diagnostics.fatal({}, "response file '{}' names itself", path);
    const std::vector<std::string> inner = split_arguments(read_text_file(path, "response file", files, diagnostics));
    stack.insert(stack.end(), inner.rbegin(), inner.rend());
  }
  return expanded;
}

}  // namespace sheen::driver
