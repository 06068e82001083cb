// `sheen run`, from its arguments to its verdict. docs/running.md is its manual.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "sheen/compile.h"

namespace sheen::run {

// The exit status.
enum class Verdict : uint8_t { Holds, DoesNotHold, CannotRun };

struct Outcome {
  Verdict verdict = Verdict::CannotRun;
  CompileResult result;  // What to print, and the files to write.
};

// `arguments` are those after `run`. Reads through `files` alone, and writes nothing.
Outcome run_command(std::span<const std::string_view> arguments, FileSource& files);

}  // namespace sheen::run
