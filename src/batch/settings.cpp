#include "batch/settings.h"

#include <algorithm>
#include <charconv>

#include "batch/config.h"
#include "batch/request.h"
#include "driver/response_files.h"
#include "driver/words.h"
#include "os/host.h"

namespace sheen::batch {
namespace {

constexpr uint64_t kMostThreads = 1024;
constexpr uint64_t kLargestCount = uint64_t{1} << 30;

template <class Number>
bool read_count(std::string_view text, Number& number, uint64_t most = kLargestCount) {
  const std::from_chars_result result = std::from_chars(text.data(), text.data() + text.size(), number);
  return result.ec == std::errc{} && result.ptr == text.data() + text.size() && number >= 1 && number <= most;
}

std::string as_directory(std::string_view path) {
  const std::string plain = with_forward_slashes(path);
  return plain.ends_with('/') ? plain : plain + '/';
}

template <auto kMember, bool kValue = true>
bool set_flag(Settings& settings, std::string_view /*value*/) {
  settings.*kMember = kValue;
  return true;
}

template <auto kMember>
bool set_directory(Settings& settings, std::string_view path) {
  settings.*kMember = as_directory(path);
  return !path.empty();
}

bool add_targets(Settings& settings, std::string_view names) {
  do {
    const std::string_view name = driver::take_word(names, ',');
    const bool is_dxil = name == "dxil" || name == "DXIL";
    if (!is_dxil && name != "spirv" && name != "SPIRV") return false;
    (is_dxil ? settings.writes_dxil : settings.writes_spirv) = true;
  } while (!names.empty());
  return true;
}

bool set_batch(Settings& settings, std::string_view text) {
  const std::string_view number = driver::take_word(text, '/');
  return read_count(text, settings.batch_count) && read_count(number, settings.batch, settings.batch_count);
}

struct BuildOption {
  std::string_view names;
  std::string_view value;
  std::string_view help;
  bool (*apply)(Settings&, std::string_view);
};

constexpr BuildOption kBuildOptions[] = {
    {"-o --out", "DIR", "Where the outputs and manifest.json go", set_directory<&Settings::output>},
    {"-p --platform", "TARGETS", "dxil (the default), spirv, or dxil,spirv", add_targets},
    {"--binary", "", "Write .dxil and .spv files; the default, without --header", set_flag<&Settings::writes_binaries>},
    {"--header", "", "Write C headers", set_flag<&Settings::writes_headers>},
    {"-j --threads", "COUNT", "One for each core by default",
     [](Settings& it, std::string_view text) { return read_count(text, it.threads, kMostThreads); }},
    {"--watch", "", "Build again whenever a file changes", set_flag<&Settings::watches>},
    {"--no-cache", "", "Neither read nor write stored results", set_flag<&Settings::uses_cache, false>},
    {"--cache-dir", "DIR", "sheen in the user's cache directory by default", set_directory<&Settings::cache_directory>},
    {"--cache-size", "MEGABYTES", "1024 by default",
     [](Settings& it, std::string_view text) { return read_count(text, it.cache_megabytes); }},
    {"--batch", "K/N", "Build only the Kth of N equal shares, counting from 1", set_batch},
    {"--gather", "DIR", "In place of a config: join the outputs of each batch so named",
     [](Settings& it, std::string_view path) { return it.gathered.emplace_back(as_directory(path)).size() > 1; }},
    {"--quiet", "", "Print only errors and warnings", set_flag<&Settings::is_quiet>},
    {"-h --help", "", "Print this", set_flag<&Settings::wants_help>},
};

const BuildOption* find_build_option(std::string_view word) {
  for (const BuildOption& option : kBuildOptions) {
    for (std::string_view names = option.names; !names.empty();) {
      if (driver::take_word(names) == word) return &option;
    }
  }
  return nullptr;
}

std::vector<std::string> with_response_files(std::span<const std::string_view> arguments) {
  DiskFiles disk;
  Diagnostics diagnostics;
  std::vector<std::string> paths;
  try {
    return driver::expand_response_files(arguments, disk, paths, diagnostics);
  } catch (const CompileAborted&) {
    refuse(0, "{}", diagnostics.list().back().message);
  }
}

// Compiles run in the config's directory, so that the working one shows in no output. A directory that is not under
// the working one is left to be found there, where ShaderMake looks.
std::string seen_from_root(const std::string& directory, const std::string& root) {
  const std::string target = os::real_path(directory);
  const std::string start = os::real_path(root + '.');
  if (is_absolute(directory) || target.empty() || start.empty()) return directory;
  if (const std::string other = os::real_path(root + directory); !other.empty() && other != target)
    refuse(0, "-I {} could be '{}' or, beside the config, '{}'; give the whole path", directory, target, other);
  const std::string to = as_directory(target);
  const std::string from = as_directory(start);
  const size_t alike = std::ranges::mismatch(from, to).in1 - from.begin();
  const size_t common = std::string_view(from).substr(0, alike).rfind('/') + 1;
  if (common == 0) return target;  // On another drive.
  std::string path;
  for (const char c : from.substr(common)) path += c == '/' ? "../" : "";
  path += to.substr(common);
  return path.empty() ? "." : path.substr(0, path.size() - 1);
}

void complete(Settings& settings) {
  if (settings.config.empty() == settings.gathered.empty())
    refuse(0, "expected one config, as in: sheen build shaders.cfg -o DIR");
  if (settings.output.empty()) refuse(0, "no output directory; name one with -o DIR");
  settings.writes_binaries |= !settings.writes_headers;
  if (settings.threads == 0) settings.threads = os::core_count();
  if (settings.uses_cache && settings.cache_directory.empty()) {
    const std::string shared = os::user_cache_directory();
    settings.uses_cache = !shared.empty();
    settings.cache_directory = shared + "/sheen/";
  }
  for (size_t i = 0; i + 1 < settings.flags.size(); ++i) {
    if (settings.flags[i] != "-I") continue;
    ++i;
    settings.flags[i] = seen_from_root(settings.flags[i], settings.root());
  }
}

}  // namespace

Settings parse_settings(std::span<const std::string_view> arguments) {
  Settings settings;
  const std::vector<std::string> words = with_response_files(arguments);
  for (Words rest = words; !rest.empty();) {
    const std::string_view word = rest[0];
    const bool is_count = word.starts_with("-j") && word.size() > 2;
    const size_t name_end = is_count ? 2 : word.starts_with("--") ? word.find('=') : word.npos;
    if (const BuildOption* option = find_build_option(word.substr(0, name_end))) {
      const bool takes_next = name_end == word.npos && !option->value.empty();
      if (takes_next && rest.size() == 1) refuse(0, "expected {} {}", word, option->value);
      std::string_view value = takes_next ? std::string_view(rest[1]) : "";
      if (name_end != word.npos) value = word.substr(is_count ? name_end : name_end + 1);
      if (value.empty() != option->value.empty() || !option->apply(settings, value))
        refuse(0, "{} cannot take '{}'; see sheen build --help", word.substr(0, name_end), value);
      rest = rest.subspan(takes_next ? 2 : 1);
    } else if (!word.starts_with('-') && settings.config.empty()) {
      settings.config = with_forward_slashes(word);
      rest = rest.subspan(1);
    } else {
      const Flag flag = take_flag(rest, 0);
      settings.flags.insert(settings.flags.end(), flag.words.begin(), flag.words.end());
    }
  }
  if (!settings.wants_help) complete(settings);
  return settings;
}

std::string build_help_text() {
  std::string text =
      "Usage: sheen build CONFIG -o DIR [OPTION]...\n"
      "Builds every permutation in a config of ShaderMake's format, whose lines are like this one:\n\n"
      "  lighting.hlsl -T ps -E main -D SHADOWS={0,1}\n\n";
  for (const BuildOption& option : kBuildOptions) {
    std::string names(option.names);
    if (const size_t space = names.find(' '); space != names.npos) names.insert(space, ",");
    text += format("  {:<26}{}\n", format("{} {}", names, option.value), option.help);
  }
  return text +
         "\nAny other option is one of sheen --help, or -m 6_N for the Shader Model, and applies to every line.\n";
}

std::string with_forward_slashes(std::string_view path) {
  std::string plain(path);
  std::ranges::replace(plain, '\\', '/');
  return plain;
}

bool leads_outside(const std::string& path) { return is_absolute(path) || ('/' + path).find("/../") != path.npos; }

}  // namespace sheen::batch
