// What a shader was compiled from, as debug information records it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

namespace sheen {

// An option without its prefix, and the value that follows it, if one does. Only a further value has no name.
struct GivenOption {
  std::string name;
  std::string value;
};

struct Provenance {
  const SourceMap& sources;
  std::string_view compiler;
  std::vector<SourceText> files;  // Each once, and the main one first.
  std::vector<GivenOption> options;

  // The options as a command line has them.
  std::vector<std::string> arguments() const {
    std::vector<std::string> words;
    for (const GivenOption& option : options) {
      if (!option.name.empty()) words.push_back('-' + option.name);
      if (!option.value.empty()) words.push_back(option.value);
    }
    return words;
  }
};

}  // namespace sheen
