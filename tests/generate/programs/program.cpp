#include "tests/generate/programs/program.h"

#include <algorithm>
#include <sstream>

namespace sheen::generate {
namespace {

void append_text(const Fragment& fragment, std::string& text) {
  text += fragment.text;
  for (const Fragment& part : fragment.parts) append_text(part, text);
}

}  // namespace

std::string Fragment::flatten() const {
  std::string all;
  append_text(*this, all);
  return all;
}

std::string Program::source() const {
  std::string text = "//";
  for (const std::string& option : options) text += ' ' + option;
  text += '\n';
  std::istringstream lines(code.flatten());
  size_t depth = 0;
  for (std::string line; std::getline(lines, line);) {
    text.append(2 * (line.starts_with('}') ? depth - 1 : depth), ' ').append(line).push_back('\n');
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
  }
  return text;
}

}  // namespace sheen::generate
