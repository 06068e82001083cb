// `sheen compare --against`: each permutation of a `sheen build` config, as another compiler builds it and as Sheen
// does.
#pragma once

#include <span>
#include <string>

#include "compare/command.h"

namespace sheen::compare {

// `arguments` name the config, and give options for all of its lines. The text is the report, and the verdict the
// gravest of all.
Outcome compare_project(const std::string& compiler, std::span<const std::string> arguments, const Effort& effort,
                        Diagnostics& diagnostics);

}  // namespace sheen::compare
