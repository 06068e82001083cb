// The text of a config, in ShaderMake's format: comments, conditionals, sets and words.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/format.h"

namespace sheen::batch {

// Stops a build before it compiles anything.
struct BuildError {
  std::string message;
  uint32_t line = 0;  // Of the config, if the fault is there.
};

template <class... Arguments>
[[noreturn]] void refuse(uint32_t line, std::string_view pattern, const Arguments&... arguments) {
  throw BuildError{format(pattern, arguments...), line};
}

struct ConfigLine {
  uint32_t number = 0;
  std::vector<std::vector<std::string>> parts;  // The choices for each part. Text outside a set has one.

  // In floating point, which cannot wrap around.
  double permutation_count() const;
  // The last set varies fastest.
  std::vector<std::string> words_of(uint64_t permutation) const;
};

// The lines that name shaders. `#ifdef` tests `defines`, each of which is NAME or NAME=VALUE.
std::vector<ConfigLine> read_config(std::string_view text, std::span<const std::string> defines);

// Splits at blanks. Quotes group, and nothing escapes.
std::vector<std::string> split_words(std::string_view text, uint32_t line);

}  // namespace sheen::batch
