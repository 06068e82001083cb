#include <algorithm>

#include "base/format.h"
#include "describe.h"
#include "driver/option_table.h"
#include "driver/words.h"

namespace sheen::app {
namespace {

using driver::OptionInfo;
using Words = std::vector<std::string>;

enum class Takes : uint8_t { Nothing, File, Directory, Word };

// One spelling of an option.
struct Completion {
  std::string name;  // With its prefix.
  std::string_view help;
  Takes takes = Takes::Nothing;
  bool is_joined = false;  // By an equal sign.
  std::string choices;     // Parted by spaces.
};

std::string joined(const Words& words) {
  std::string text;
  for (const std::string& word : words) text += text.empty() ? word : " " + word;
  return text;
}

// The values that an option might take: the words of its help, and the profiles and environments.
Words candidates(std::string_view help) {
  Words words;
  for (const spirv::EnvironmentInfo& environment : spirv::kEnvironments) words.emplace_back(environment.name);
  for (const ir::StageInfo& stage : ir::kStages) {
    for (uint32_t minor = 0; minor <= driver::kNewestShaderModel; ++minor) {
      words.push_back(format("{}_6_{}", stage.prefix, minor));
    }
  }
  while (!help.empty()) {
    const std::string_view word = driver::take_word(help);
    words.emplace_back(word.substr(0, word.find_first_of(",;:")));
  }
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

// The option's own parser picks them, unless it takes any text or any number.
std::string choices_of(const OptionInfo& option) {
  if (option.apply == nullptr || std::ranges::count(option.values, ' ') > 1) return {};
  const auto accepts = [&](std::string_view word) {
    driver::Options options;
    return option.apply(options, {&word, 1});
  };
  if (accepts("anything") || accepts("12345")) return {};
  Words words = candidates(option.help);
  std::erase_if(words, [&](const std::string& word) { return word.empty() || !accepts(word); });
  return joined(words);
}

std::vector<Completion> completions() {
  std::vector<Completion> all;
  for (const OptionInfo& option : driver::option_table()) {
    if (option.help.empty()) continue;
    Completion one{.help = option.help, .is_joined = option.values.starts_with('=')};
    if (one.is_joined || option.values.starts_with(' ')) {
      one.takes = option.values == " FILE"        ? Takes::File
                  : option.values == " DIRECTORY" ? Takes::Directory
                                                  : Takes::Word;
      one.choices = choices_of(option);
    }
    for (std::string_view names = option.names; !names.empty();) {
      one.name = format("-{}", driver::take_word(names));
      if (one.name != "-?") all.push_back(one);  // A shell would expand it.
    }
  }
  return all;
}

std::string subcommands() {
  Words words;
  for (const std::string& synopsis : read_preamble().synopses) {
    std::string_view rest = synopsis;
    driver::take_word(rest);
    if (!rest.starts_with('-')) words.emplace_back(driver::take_word(rest));
  }
  return joined(words);
}

// For use between single quotes, in any of the shells.
std::string escaped(std::string_view text, std::string_view special = {}) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += '\\';
    result += c == '\'' ? "'\\''" : std::string(1, c);
  }
  return result;
}

// Bash makes a word of each equal sign.
constexpr std::string_view kBashScript = R"(_sheen() {{
  local word=$2 option=$3 words=''
  [[ $option == = ]] && option=${{COMP_WORDS[COMP_CWORD - 2]}}
  [[ ${{COMP_WORDS[COMP_CWORD]}} == = ]] && word=''
  case $option in
{}    *) [[ $word == -* ]] && words='{}' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -f -W '{}' -- "$word")
  fi
  [[ ${{COMPREPLY[0]-}} != *= ]] || compopt -o nospace 2>/dev/null
  return 0
}}
complete -o default -F _sheen sheen
)";

}  // namespace

std::string bash_completion() {
  std::string cases;
  Words names;
  for (const Completion& one : completions()) {
    names.push_back(one.is_joined ? one.name + '=' : one.name);
    if (!one.choices.empty()) cases += format("    {}) words='{}' ;;\n", one.name, one.choices);
  }
  return format(kBashScript, cases, joined(names), subcommands());
}

std::string zsh_completion() {
  std::string script = "#compdef sheen\n_arguments \\\n";
  for (const Completion& one : completions()) {
    const std::string actions[] = {"", ":file:_files", ":directory:_files -/",
                                   one.choices.empty() ? ":value: " : format(":value:({})", one.choices)};
    script += format("  '*{}{}[{}]{}' \\\n", one.name, one.is_joined ? "=-" : "", escaped(one.help, "[]:\\"),
                     actions[static_cast<size_t>(one.takes)]);
  }
  return script +
         format("  '1: :{{_alternative \"commands:command:({})\" \"files:file:_files\"}}' \\\n  '*:file:_files'\n",
                subcommands());
}

std::string fish_completion() {
  std::string script = format("complete -c sheen -n __fish_is_first_arg -a '{}'\n", subcommands());
  for (const Completion& one : completions()) {
    const std::string actions[] = {"", " -r", " -x -a '(__fish_complete_directories)'",
                                   format(" -x -a '{}'", one.choices)};
    const bool is_long = one.name.starts_with("--");
    script += format("complete -c sheen -{} {}{} -d '{}'\n", is_long ? "l" : "o", one.name.substr(is_long ? 2 : 1),
                     actions[static_cast<size_t>(one.takes)], escaped(one.help, "\\"));
  }
  return script;
}

}  // namespace sheen::app
