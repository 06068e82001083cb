// Where a compile gets its source files.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "sheen/export.h"

namespace sheen {

struct File {
  // A buffer with this much spare capacity is used in place.
  static constexpr size_t kSpareCapacity = 32;

  std::string bytes;     // UTF-8, or UTF-16 or UTF-32 after a byte-order mark.
  std::string identity;  // Equal for all paths to one file. Left empty, it is the path with `..` resolved.
};

// Paths are UTF-8, with forward slashes.
class SHEEN_API FileSource {
 public:
  virtual ~FileSource() = default;

  // `std::errc::no_such_file_or_directory` lets the search for an include go on; any other error stops the compile.
  virtual std::error_code read(const std::string& path, File& file) = 0;
  // A file that an option names, as `-setprivate` does: it is not sought, and need not be text.
  virtual std::error_code read_named(const std::string& path, File& file) { return read(path, file); }
  // For the message about a missing file: an existing path that differs only in letter case, or nothing.
  virtual std::string find_ignoring_case(const std::string& /*path*/) { return {}; }
  // Likewise: the names in a directory, whose path is empty or ends with a slash.
  virtual std::vector<std::string> list(const std::string& /*directory*/) { return {}; }
};

// The machine's own files. One object can serve any number of threads.
class SHEEN_API DiskFiles final : public FileSource {
 public:
  std::error_code read(const std::string& path, File& file) override;
  std::string find_ignoring_case(const std::string& path) override;
  std::vector<std::string> list(const std::string& directory) override;
};

// Files held in memory. Once they are added, one object can serve any number of threads.
class SHEEN_API MemoryFiles final : public FileSource {
 public:
  MemoryFiles() = default;
  // What was not added comes from `others`.
  explicit MemoryFiles(FileSource* others) : others_(others) {}

  // Any spelling of the path finds it: `./a/../b.h` is `b.h`.
  void add(std::string_view path, std::string bytes);

  std::error_code read(const std::string& path, File& file) override;
  std::error_code read_named(const std::string& path, File& file) override;
  std::string find_ignoring_case(const std::string& path) override;
  std::vector<std::string> list(const std::string& directory) override;

 private:
  bool copy(const std::string& path, File& file) const;

  std::map<std::string, std::string> files_;
  FileSource* others_ = nullptr;
};

}  // namespace sheen
