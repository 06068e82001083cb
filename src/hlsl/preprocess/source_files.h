// Finds, reads and decodes source files, each path once.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "base/hash_index.h"
#include "hlsl/preprocess/token.h"
#include "sheen/file_source.h"

namespace sheen::hlsl {

class ScanCache;
struct ScannedText;

struct SourceFile {
  std::string identity;
  ScannedText* scanned = nullptr;  // If a cache holds the text.
  std::string padded_text;         // Otherwise.
  std::string_view text;
  bool is_once = false;         // It has `#pragma once`.
  Identifier* guard = nullptr;  // While this macro is defined, the file gives nothing.
};

// One path, and what is there. Includes are found beside the path, which may be a link to the file.
struct FoundFile {
  std::string path;
  SourceFile* file = nullptr;

  std::string_view directory() const { return std::string_view(path).substr(0, path.rfind('/') + 1); }
};

struct IncludeName {
  std::string path;
  bool is_angled = false;
  SourceLoc loc;
};

class SourceFiles {
 public:
  using Includers = std::span<const FoundFile* const>;  // The outermost is first.

  SourceFiles(FileSource& source, std::span<const std::string> include_directories, Diagnostics& diagnostics,
              ScanCache* cache)
      : source_(source), include_directories_(include_directories), diagnostics_(diagnostics), cache_(cache) {}

  // A file that is missing is a fatal error to these two.
  const FoundFile& open_main(std::string_view path);
  const FoundFile& open_include(const IncludeName& name, Includers includers);
  const FoundFile* find_include(const IncludeName& name, Includers includers);

  std::vector<std::string> paths_read() const;

 private:
  struct Contents;

  template <class Visit>
  bool visit_candidates(const IncludeName& name, Includers includers, Visit visit) const;
  const FoundFile& look_up(const std::string& path, SourceLoc loc);
  SourceFile* load(const std::string& path, SourceLoc loc);
  std::error_code read(const std::string& path, Contents& contents);
  void report_other_case(const std::string& path, std::string_view written, SourceLoc loc);

  FileSource& source_;
  std::span<const std::string> include_directories_;
  Diagnostics& diagnostics_;
  ScanCache* cache_;
  std::vector<std::unique_ptr<SourceFile>> files_;
  std::vector<std::unique_ptr<FoundFile>> paths_;
  HashIndex<SourceFile*> files_by_identity_;
  HashIndex<FoundFile*> paths_by_name_;
};

}  // namespace sheen::hlsl
