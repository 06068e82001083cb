// What the parts of one run share.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "sheen/compile.h"

namespace sheen::run {

struct Session {
  explicit Session(FileSource& source) : files(source) {}

  // An error is fatal, and is reported at `named_at`.
  std::string read(const std::string& path, SourceLoc named_at = {}) {
    File file;
    if (const std::error_code error = files.read(path, file)) {
      diagnostics.fatal(named_at, "cannot read '{}': {}", path, error.message());
    }
    paths_read.push_back(path);
    return std::move(file.bytes);
  }

  // Takes what a compile said and read, and stops the run if it failed.
  void absorb(const CompileResult& result) {
    compiler_messages += result.diagnostics;
    paths_read.insert(paths_read.end(), result.dependencies.begin(), result.dependencies.end());
    if (!result.succeeded || diagnostics.has_errors()) throw CompileAborted{};
  }

  FileSource& files;
  std::vector<std::string> paths_read;
  std::list<std::string> texts;  // What `sources` points into.
  SourceMap sources;
  Diagnostics diagnostics;
  std::string compiler_messages;
  std::string output;  // What shaders print.
};

}  // namespace sheen::run
