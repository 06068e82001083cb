// Compiles one shader. Calls share no state, so any number of threads may make them at once.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sheen/file_source.h"

namespace sheen {

struct OutputFile {
  std::string path;
  std::string bytes;
};

struct PhaseTime {
  std::string name;
  uint64_t nanoseconds = 0;
};

struct CompileResult {
  bool succeeded = false;
  bool needs_sheen_run = false;           // Why it failed: only sheen-run makes machine code, and lists SPIR-V.
  std::string object;                     // A signed DXIL container, or a SPIR-V module.
  OutputFile pdb;                         // With `-Zi` or `-Zs` for DXIL, under the name that the container records.
  std::string text;                       // What the command line prints: help, `-M`, `-dumpbin`, `--stop-after`.
  std::string diagnostics;                // Errors, warnings and notes.
  std::vector<std::string> dependencies;  // Every file that was read.
  std::vector<OutputFile> files;          // What `-Fo` and its kin ask for. After a failure, that of `-Fe` alone.
  std::vector<PhaseTime> phases;          // With `--time-passes`.
};

// `arguments` are dxc's, without the program's name. Reads through `files` alone, and writes nothing.
CompileResult compile(std::span<const std::string_view> arguments, FileSource& files);

// Writes the result's files, each whole or not at all, and none over a dependency. Gives what went wrong, or nothing.
std::string write_files(const CompileResult& result);

}  // namespace sheen
