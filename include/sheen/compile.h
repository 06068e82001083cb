// Compiles one shader. Calls share no state, so any number of threads may make them at once.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sheen/file_source.h"

namespace sheen {

enum class FileRole : uint8_t {
  Object,         // -Fo
  Header,         // -Fh
  Listing,        // -Fc
  Diagnostics,    // -Fe
  Preprocessed,   // -P
  Dependencies,   // -MD, -MF
  Pdb,            // -Fd
  Reflection,     // -Fre
  Hash,           // -Fsh
  RootSignature,  // -Frs
  PrivateData,    // -getprivate
};

struct OutputFile {
  std::string path;
  std::string bytes;
  FileRole role = FileRole::Object;
};

struct PhaseTime {
  std::string name;
  uint64_t nanoseconds = 0;
};

struct CompileResult {
  bool succeeded = false;
  bool needs_sheen_run = false;           // Why it failed: only sheen-run makes machine code, and lists SPIR-V.
  bool has_bad_arguments = false;         // Why it failed: the source was not even read.
  bool asks_for_wide_text = false;        // `-encoding` is not UTF-8. It changes text in `files` alone.
  std::string object;                     // A signed DXIL container, or a SPIR-V module.
  OutputFile pdb;                         // With `-Zi` or `-Zs` for DXIL, under the name that the container records.
  std::string reflection;                 // DXIL's, even after `-Qstrip_reflect`: for `reflect`.
  std::string hash;                       // DXIL's: four bytes of flags, and sixteen of digest.
  std::string root_signature;             // As a container of its own, if the shader has one.
  std::string text;                       // What the command line prints: help, `-M`, `-dumpbin`, `--stop-after`.
  std::string diagnostics;                // Errors, warnings and notes.
  std::vector<std::string> dependencies;  // Every file that was read.
  std::vector<OutputFile> files;          // What `-Fo` and its kin ask for. After a failure, that of `-Fe` alone.
  std::vector<PhaseTime> phases;          // With `--time-passes`.

  const OutputFile* find(FileRole role) const {
    for (const OutputFile& file : files) {
      if (file.role == role) return &file;
    }
    return nullptr;
  }
};

// `arguments` are dxc's, without the program's name. Reads through `files` alone, and writes nothing.
SHEEN_API CompileResult compile(std::span<const std::string_view> arguments, FileSource& files);

// Where `-Zi` puts debug information if no option says. The result has a PDB either way.
enum class DebugPlace : uint8_t { Pdb, Container };

// Likewise, with the main file in memory. A file's name among the arguments names it, for messages and includes.
SHEEN_API CompileResult compile_source(std::string_view source, std::span<const std::string_view> arguments,
                                       FileSource& includes, DebugPlace debug_place = DebugPlace::Pdb);

// Writes the result's files, each whole or not at all, and none over a dependency. Gives what went wrong, or nothing.
SHEEN_API std::string write_files(const CompileResult& result);

}  // namespace sheen
