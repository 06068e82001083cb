// Where a compile gets its source files.
#pragma once

#include <string>
#include <system_error>
#include <vector>

namespace sheen {

struct File {
  // A buffer with this much spare capacity is used in place.
  static constexpr size_t kSpareCapacity = 32;

  std::string bytes;     // UTF-8, or UTF-16 or UTF-32 after a byte-order mark.
  std::string identity;  // Equal for all paths to one file. Left empty, it is the path with `..` resolved.
};

// Paths are UTF-8, with forward slashes.
class FileSource {
 public:
  virtual ~FileSource() = default;

  // `std::errc::no_such_file_or_directory` lets the search for an include go on; any other error stops the compile.
  virtual std::error_code read(const std::string& path, File& file) = 0;
  // For the message about a missing file: an existing path that differs only in letter case, or nothing.
  virtual std::string find_ignoring_case(const std::string& /*path*/) { return {}; }
  // Likewise: the names in a directory, whose path is empty or ends with a slash.
  virtual std::vector<std::string> list(const std::string& /*directory*/) { return {}; }
};

// The machine's own files. One object can serve any number of threads.
class DiskFiles final : public FileSource {
 public:
  std::error_code read(const std::string& path, File& file) override;
  std::string find_ignoring_case(const std::string& path) override;
  std::vector<std::string> list(const std::string& directory) override;
};

}  // namespace sheen
