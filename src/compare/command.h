// `sheen compare`, from its arguments to its verdict. docs/reliability.md is its manual.
#pragma once

#include <span>
#include <string_view>

#include "compare/judge.h"
#include "sheen/compile.h"

namespace sheen::compare {

struct Outcome {
  Verdict verdict = Verdict::Error;
  CompileResult result;  // What to print.
};

// `arguments` are those after `compare`.
Outcome compare_command(std::span<const std::string_view> arguments, FileSource& files);

}  // namespace sheen::compare
