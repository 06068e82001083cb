#include "batch/request.h"

#include <algorithm>
#include <utility>

#include "batch/config.h"
#include "driver/option_table.h"
#include "driver/words.h"

namespace sheen::batch {
namespace {

// Each takes one value.
struct LineOption {
  std::string_view name;
  std::string_view long_name;
  bool can_join;  // Unless dxc has other options that start so.
};

constexpr std::string_view kDxilOptions = "--compilerOptionsDXIL";
constexpr std::string_view kSpirvOptions = "--compilerOptionsSPIRV";
constexpr LineOption kLineOptions[] = {
    {"-T", "--profile", true},
    {"-E", "--entryPoint", true},
    {"-D", "--define", true},
    {"-I", "--include", true},
    {"-o", "--output", false},
    {"-O", "--optimization", false},
    {"-s", "--outputSuffix", false},
    {"-m", "--shaderModel", false},
    {"-X", "--compilerOptions", false},
    {kDxilOptions, kDxilOptions, false},
    {kSpirvOptions, kSpirvOptions, false},
};

const driver::OptionInfo* find_compiler_option(std::string_view word) {
  if (!word.starts_with('-') && !word.starts_with('/')) return nullptr;
  const std::string_view wanted = word.substr(1, word.find('=') - 1);
  for (const driver::OptionInfo& option : driver::option_table()) {
    for (std::string_view names = option.names; !names.empty();) {
      if (driver::take_word(names) == wanted) return &option;
    }
  }
  return nullptr;
}

const std::string& take_value(Words& rest, std::string_view option, uint32_t line) {
  if (rest.empty()) refuse(line, "expected a value after {}", option);
  return std::exchange(rest, rest.subspan(1))[0];
}

// Permutations would overwrite each other's.
void refuse_named_output(const driver::OptionInfo& option, const Flag& flag, uint32_t line) {
  const std::string_view name = option.first_name();
  if (option.group == driver::OptionGroup::Output && name != "Vn" && name != "encoding")
    refuse(line, "{} is for a single compile; a build names its own outputs", flag.words[0]);
  if (name == "Fd" && !flag.words.back().ends_with('/') && !flag.words.back().ends_with('\\'))
    refuse(line, "in a build, -Fd takes a directory, as in -Fd pdb/");
}

void append(std::vector<std::string>& list, Words words) { list.insert(list.end(), words.begin(), words.end()); }

}  // namespace

Flag take_flag(Words& rest, uint32_t line) {
  std::string word = take_value(rest, "", line);
  if (word.size() == 2 && word[0] == '/') word[0] = '-';
  for (const LineOption& option : kLineOptions) {
    const std::string name(option.name);
    if (word == option.name || word == option.long_name) return {{name, take_value(rest, word, line)}};
    if (word.starts_with(option.long_name) && word[option.long_name.size()] == '=')
      return {{name, word.substr(option.long_name.size() + 1)}};
    if (option.can_join && word.starts_with(name)) return {{name, word.substr(name.size())}};
  }
  const driver::OptionInfo* option = find_compiler_option(word);
  if (!option && !word.starts_with('-') && !word.starts_with('/') && !word.starts_with('@'))
    refuse(line, "expected an option, not '{}'; a value with spaces needs \"quotes\"", word);
  Flag flag{{word}};
  if (!option) return flag;  // The compile says what it is.
  const bool takes_next = option->values.starts_with('=') && word.find('=') == word.npos;
  const auto count = option->values.starts_with(' ') ? std::ranges::count(option->values, ' ') : takes_next ? 1 : 0;
  for (ptrdiff_t i = 0; i < count; ++i) flag.words.push_back(take_value(rest, word, line));
  refuse_named_output(*option, flag, line);
  const std::string_view name = option->first_name();
  flag.is_for_spirv = name.starts_with("fvk-") || name.starts_with("fspv-");
  return flag;
}

void Request::add(Words words, uint32_t line) {
  while (!words.empty()) {
    Flag flag = take_flag(words, line);
    const std::string name = flag.words.front();
    const std::string value = flag.words.back();
    if (name == "-T") {
      profile = value;
    } else if (name == "-m") {
      shader_model = value;
    } else if (name == "-E") {
      entry_point = value;
    } else if (name == "-o") {
      subdirectory = value;
    } else if (name == "-s") {
      suffix = value;
    } else if (name == "-spirv" || name == "/spirv") {
      asks_for_spirv = true;
    } else if (name == "-X") {
      add(split_words(value, line), line);
    } else if (name == kDxilOptions || name == kSpirvOptions) {
      const std::vector<std::string> listed = split_words(value, line);
      for (Words rest = listed; !rest.empty();)
        append(name == kDxilOptions ? dxil_flags : spirv_flags, take_flag(rest, line).words);
    } else {
      if (name == "-O") flag.words = {name + value};
      if (name == "-D") defines.push_back(value);
      names_variable |= name == "-Vn";
      append(spirv_flags, flag.words);
      if (!flag.is_for_spirv) append(dxil_flags, flag.words);
    }
  }
}

}  // namespace sheen::batch
