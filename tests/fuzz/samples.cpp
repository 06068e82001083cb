#include "tests/fuzz/samples.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "driver/words.h"

namespace sheen::fuzz {
namespace {

namespace fs = std::filesystem;

// Examples have no RUN lines.
constexpr std::pair<std::string_view, std::string_view> kExampleOptions[] = {
    {"blur.hlsl", "-T cs_6_0"},
    {"cull_lights.hlsl", "-T cs_6_6 -Zi -Qembed_debug"},
    {"forward.hlsl", "-T vs_6_6 -E vertex_main"},
    {"forward.hlsl", "-T ps_6_6 -E pixel_main"},
    {"ray_trace.hlsl", "-T cs_6_6"},
    {"shaders.cfg", ""},
};

std::vector<fs::path> paths_under(const char* folder) {
  std::vector<fs::path> paths(fs::recursive_directory_iterator(fs::path(SHEEN_SOURCE_DIR) / folder), {});
  std::ranges::sort(paths);
  return paths;
}

std::string contents_of(const fs::path& path) {
  File file;
  DiskFiles().read(path.string(), file);
  return file.bytes;
}

std::string without_long_options(std::string_view line) {
  std::string options;
  while (!line.empty()) {
    const std::string_view word = driver::take_word(line);
    if (word == "--target" || word == "--print-after") driver::take_word(line);
    if (!word.empty() && !word.starts_with("--")) options.append(word) += ' ';
  }
  return options;
}

void add_test(const fs::path& path, std::vector<Sample>& samples) {
  constexpr std::string_view kRunMark = "// RUN:";
  const std::string whole = contents_of(path);
  std::vector<std::string> commands;
  std::string text;
  for (std::string_view rest = whole; !rest.empty();) {
    const std::string_view line = driver::take_word(rest, '\n');
    if (line.starts_with(kRunMark)) commands.push_back(without_long_options(line.substr(kRunMark.size())));
    if (!line.starts_with("//")) text.append(line) += '\n';
  }
  for (const std::string& options : commands) samples.push_back({path.filename().string(), options, text});
}

}  // namespace

std::vector<Sample> read_samples() {
  std::vector<Sample> samples;
  for (const fs::path& path : paths_under("tests")) {
    if (path.extension() == ".hlsl" || path.extension() == ".ir") add_test(path, samples);
    if (path.parent_path().filename() == "seeds") samples.push_back({path.filename().string(), "", contents_of(path)});
  }
  for (const fs::path& path : paths_under("examples")) {
    for (const auto& [name, options] : kExampleOptions) {
      if (path.filename() == name) samples.push_back({std::string(name), std::string(options), contents_of(path)});
    }
  }
  return samples;
}

FileSource& sample_includes() {
  static MemoryFiles includes = [] {
    MemoryFiles files;
    for (const char* folder : {"tests", "examples"}) {
      for (const fs::path& path : paths_under(folder)) {
        if (path.extension() != ".hlsli") continue;
        const std::string whole = path.generic_string();
        const size_t nested = whole.find("include/", std::string_view(SHEEN_SOURCE_DIR).size());
        files.add(nested != std::string::npos ? whole.substr(nested) : path.filename().string(), contents_of(path));
      }
    }
    return files;
  }();
  return includes;
}

}  // namespace sheen::fuzz
