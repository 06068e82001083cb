#include "batch/request.h"

#include <algorithm>
#include <utility>

#include "batch/config.h"
#include "driver/arguments.h"
#include "driver/option_table.h"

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

const std::string& take_value(Words& rest, std::string_view option, uint32_t line) {
  if (rest.empty()) refuse(line, "expected a value after {}", option);
  return std::exchange(rest, rest.subspan(1))[0];
}

// A build decides what each compile writes, and where.
void refuse_output_option(const driver::OptionMatch& match, const Flag& flag, uint32_t line) {
  const std::string_view name = match.option->first_name();
  const bool is_output = match.option->group == driver::OptionGroup::Output && name != "Vn" && name != "encoding";
  if (is_output || name == "-stop-after" || name == "-emit-ir")
    refuse(line, "-{} is for a single compile; a build names its own outputs", match.name);
  if (name == "-target") refuse(line, "in a build, -p or -spirv chooses the target");
  if (name == "Fd" && !flag.words.back().ends_with('/') && !flag.words.back().ends_with('\\'))
    refuse(line, "in a build, -Fd takes a directory, as in -Fd pdb/");
}

void append(std::vector<std::string>& list, Words words) { list.insert(list.end(), words.begin(), words.end()); }

}  // namespace

Flag take_flag(Words& rest, uint32_t line) {
  std::string word = take_value(rest, "", line);
  if (word.size() == 2 && word[0] == '/') word[0] = '-';
  for (const LineOption& option : kLineOptions) {
    const auto with = [&](std::string value) { return Flag{{std::string(option.name), std::move(value)}}; };
    if (word == option.name || word == option.long_name) return with(take_value(rest, word, line));
    if (word.starts_with(option.long_name) && word[option.long_name.size()] == '=')
      return with(word.substr(option.long_name.size() + 1));
    if (option.can_join && word.starts_with(option.name)) return with(word.substr(option.name.size()));
  }
  if (word.starts_with('@')) refuse(line, "a response file such as '{}' belongs on the command line", word);
  if (!word.starts_with('-') && !word.starts_with('/'))
    refuse(line, "expected an option, not '{}'; a value with spaces needs \"quotes\"", word);
  const driver::OptionMatch match = driver::find_option(std::string_view(word).substr(1));
  Flag flag{{word}};
  if (!match.option) {
    if (word.starts_with("--")) refuse(line, "unknown option '{}'; a build takes dxc's, not all of ShaderMake's", word);
    return flag;  // The compile says what it is.
  }
  for (size_t count = match.values_to_follow(); count != 0; --count) flag.words.push_back(take_value(rest, word, line));
  refuse_output_option(match, flag, line);
  flag.name = match.option->first_name();
  flag.suits_dxil = !flag.name.starts_with("fvk-") && !flag.name.starts_with("fspv-");
  flag.suits_spirv = match.option->group != driver::OptionGroup::Dxil && flag.name != "Fd";
  return flag;
}

void Request::add(Words words, uint32_t line) {
  while (!words.empty()) {
    Flag flag = take_flag(words, line);
    const std::string_view name = flag.words.front();
    const std::string& value = flag.words.back();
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
    } else if (flag.name == "spirv") {
      asks_for_spirv = true;
    } else if (name == "-X") {
      const std::vector<std::string> listed = split_words(value, line);
      for (Words rest = listed; !rest.empty();) {
        if (take_flag(rest, line).words[0] == "-X") refuse(line, "-X takes the compiler's options, and not another -X");
      }
      add(listed, line);
    } else if (name == kDxilOptions || name == kSpirvOptions) {
      const std::vector<std::string> listed = split_words(value, line);
      for (Words rest = listed; !rest.empty();)
        append(name == kDxilOptions ? dxil_flags : spirv_flags, take_flag(rest, line).words);
    } else {
      if (name == "-D") defines.push_back(value);
      if (name == "-O") flag.words = {"-O" + value};
      names_variable |= flag.name == "Vn";
      if (flag.suits_spirv) append(spirv_flags, flag.words);
      if (flag.suits_dxil) append(dxil_flags, flag.words);
    }
  }
}

}  // namespace sheen::batch
