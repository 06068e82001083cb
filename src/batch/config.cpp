#include "batch/config.h"

#include <algorithm>
#include <utility>

#include "driver/words.h"

namespace sheen::batch {
namespace {

// A no-break space, and the byte-order mark that joining two files leaves.
constexpr std::string_view kWideBlanks[] = {"\xc2\xa0", "\xef\xbb\xbf"};

// Old editors end a file with the last.
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\v' || c == '\f' || c == '\x1a'; }

// The text before the first of these characters. `find_first_of` makes a call for each byte.
template <char... kEnds>
std::string_view before_first(std::string_view text) {
  return {text.begin(), std::ranges::find_if(text, [](char c) { return ((c == kEnds) || ...); })};
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Removes a line from `text`, and gives it with plain blanks and no comment.
std::string take_line(std::string_view& text) {
  std::string_view rest = before_first<'\r', '\n'>(text);
  text.remove_prefix(rest.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  std::string line;
  for (bool is_quoted = false; !rest.empty();) {
    const std::string_view plain = before_first<'/', '"', '\t', kWideBlanks[0][0], kWideBlanks[1][0]>(rest);
    line += plain;
    rest.remove_prefix(plain.size());
    if (rest.empty()) break;
    if (!is_quoted && rest.starts_with("//") && (line.empty() || is_blank(line.back()))) break;
    const auto* wide = std::ranges::find_if(kWideBlanks, [&](std::string_view it) { return rest.starts_with(it); });
    const bool is_wide = !is_quoted && wide != std::end(kWideBlanks);
    is_quoted ^= rest[0] == '"';
    line += is_wide || rest[0] == '\t' ? ' ' : rest[0];
    rest.remove_prefix(is_wide ? wide->size() : 1);
  }
  return std::string(trim(line));
}

ConfigLine split_sets(std::string_view text, uint32_t number) {
  ConfigLine line{number};
  while (!text.empty()) {
    const std::string_view before = before_first<'{', '}'>(text);
    line.parts.push_back({std::string(before)});
    text.remove_prefix(before.size());
    if (text.empty()) break;
    if (text[0] == '}') refuse(number, "this '}}' closes no set");
    const size_t end = text.find_first_of("{}", 1);
    if (end == std::string_view::npos) refuse(number, "a set has no '}}'");
    if (text[end] == '{') refuse(number, "a set has no '}}' before the next '{{'; sets do not nest");
    std::vector<std::string>& choices = line.parts.emplace_back();
    const std::string listed = std::string(text.substr(1, end - 1)) + ',';
    for (std::string_view rest = listed; !rest.empty();) {
      const std::string_view choice = driver::take_word(rest, ',');
      choices.emplace_back(before.ends_with('=') ? trim(choice) : choice);  // As in `A={0, 1}`.
    }
    text.remove_prefix(end + 1);
  }
  return line;
}

class Conditionals {
 public:
  explicit Conditionals(std::span<const std::string> defines) : defines_(defines) {}

  bool is_live() const { return open_.empty() || (open_.back().is_inside_live && open_.back().holds); }

  // `text` follows the `#`.
  void obey(std::string_view text, uint32_t line) {
    std::string_view rest = trim(text);
    const std::string_view name = driver::take_word(rest);
    rest = trim(rest);
    if (name == "ifdef" || name == "ifndef") {
      if (rest.empty() || rest.find(' ') != rest.npos) refuse(line, "expected one name after #{}", name);
      open_.push_back({line, is_live(), is_defined(rest) == (name == "ifdef")});
    } else if (name == "if") {
      if (rest != "0" && rest != "1") refuse(line, "#if takes 0 or 1 here; #ifdef tests a name");
      open_.push_back({line, is_live(), rest == "1"});
    } else if (name == "else" || name == "endif") {
      if (open_.empty()) refuse(line, "#{} without #if", name);
      if (name == "endif") return open_.pop_back();
      if (std::exchange(open_.back().has_else, true)) refuse(line, "#else after #else");
      open_.back().holds = !open_.back().holds;
    } else if (name == "elif" || (!text.empty() && !is_blank(text[0]) && text[0] != '#')) {
      refuse(line, "unknown directive '#{}'; a comment starts with //", name);
    }
  }

  void finish() const {
    if (!open_.empty()) refuse(open_.back().line, "this conditional has no #endif");
  }

 private:
  struct Open {
    uint32_t line;
    bool is_inside_live;
    bool holds;
    bool has_else = false;
  };

  bool is_defined(std::string_view name) const {
    return std::ranges::any_of(defines_, [&](std::string_view define) {
      return define == name || define.substr(0, define.find('=')) == name;
    });
  }

  std::span<const std::string> defines_;
  std::vector<Open> open_;
};

}  // namespace

double ConfigLine::permutation_count() const {
  double count = 1;
  for (const std::vector<std::string>& choices : parts) count *= static_cast<double>(choices.size());
  return count;
}

std::vector<std::string> ConfigLine::words_of(uint64_t permutation) const {
  std::string text;
  auto stride = static_cast<uint64_t>(permutation_count());
  for (const std::vector<std::string>& choices : parts) {
    stride /= choices.size();
    text += choices[permutation / stride % choices.size()];
  }
  return split_words(text, number);
}

std::vector<ConfigLine> read_config(std::string_view text, std::span<const std::string> defines) {
  if (text.find('\0') != text.npos) refuse(0, "the config has a null character; UTF-16 needs a byte-order mark");
  if (text.empty()) refuse(0, "the config is empty");
  std::vector<ConfigLine> lines;
  Conditionals conditionals(defines);
  for (uint32_t number = 1; !text.empty(); ++number) {
    const std::string line = take_line(text);
    if (line.starts_with('#')) {
      conditionals.obey(std::string_view(line).substr(1), number);
    } else if (!line.empty() && conditionals.is_live()) {
      lines.push_back(split_sets(line, number));
    }
  }
  conditionals.finish();
  return lines;
}

std::vector<std::string> split_words(std::string_view text, uint32_t line) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (;; text.remove_prefix(1)) {
    const auto ends_piece = [&](char c) { return c == '"' || (!is_quoted && is_blank(c)); };
    const std::string_view piece{text.begin(), std::ranges::find_if(text, ends_piece)};
    words.back() += piece;
    text.remove_prefix(piece.size());
    if (text.empty()) break;
    if (text[0] == '"') {
      is_quoted = !is_quoted;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (is_quoted) refuse(line, "a quote is never closed");
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace sheen::batch
