// The IR as text. Parsing what was printed gives a module that compiles to the same bytes.
#pragma once

#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::ir {

struct PrintOptions {
  bool locations = false;
};

std::string print(const Module& module, const PrintOptions& options = {});

// Fills an empty module, folding nothing. `start` is the location of the text's first byte.
bool parse(std::string_view text, SourceLoc start, Module& module, Diagnostics& diagnostics);

}  // namespace sheen::ir
