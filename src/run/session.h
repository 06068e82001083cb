// What the parts of one run share.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "sheen/compile.h"

namespace sheen::driver {
class Probe;
}  // namespace sheen::driver

namespace sheen::run {

// Reads each file once. A run looks at a shader before it compiles it, for each stage, and the shader may be a pipe.
class KeptFiles final : public FileSource {
 public:
  explicit KeptFiles(FileSource& source) : source_(source) {}

  std::error_code read(const std::string& path, File& file) override {
    for (const auto& [kept_path, kept] : kept_) {
      if (kept_path != path) continue;
      file = kept;
      return {};
    }
    const std::error_code error = source_.read(path, file);
    if (!error) kept_.emplace_back(path, file);
    return error;
  }
  std::string find_ignoring_case(const std::string& path) override { return source_.find_ignoring_case(path); }

 private:
  FileSource& source_;
  std::vector<std::pair<std::string, File>> kept_;
};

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
    output += result.text;
    paths_read.insert(paths_read.end(), result.dependencies.begin(), result.dependencies.end());
    if (!result.succeeded || diagnostics.has_errors()) throw CompileAborted{};
  }

  KeptFiles files;
  std::vector<std::string> paths_read;
  std::list<std::string> texts;  // What `sources` points into.
  SourceMap sources;
  Diagnostics diagnostics;
  std::string compiler_messages;
  std::string output;              // What shaders and reports print.
  driver::Probe* probe = nullptr;  // For each shader that is compiled.
};

}  // namespace sheen::run
