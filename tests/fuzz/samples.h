// The repository's own shaders and configs, from which every target makes its seeds.
#pragma once

#include <string>
#include <vector>

#include "sheen/compile.h"

namespace sheen::fuzz {

// A file, once for each of its RUN lines.
struct Sample {
  std::string name;     // Without its folder.
  std::string options;  // Without those that would stop a compile early.
  std::string text;
};

// In a fixed order.
std::vector<Sample> read_samples();

// Every `.hlsli` file, in memory, under its path from the shaders that include it.
FileSource& sample_includes();

}  // namespace sheen::fuzz
