// All that the compiler asks of the operating system: posix.cpp and windows.cpp each supply it. Text is UTF-8.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace sheen::os {

enum class FileKind : uint8_t {
  Missing,
  Plain,
  Directory,
  Stream,  // A device or a pipe.
};

// Equal for all paths to one file.
struct FileIdentity {
  uint64_t volume = 0;
  uint64_t index = 0;

  bool operator==(const FileIdentity&) const = default;
};

struct FileStatus {
  FileKind kind = FileKind::Missing;
  FileIdentity identity;
  uint64_t size = 0;
};

enum class Access : uint8_t {
  Read,    // A path that can name no file gives `no_such_file_or_directory`.
  Create,  // Gives `file_exists` rather than touch an old file.
  Append,
};

class OpenFile {
 public:
  OpenFile() = default;
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  std::error_code open(const std::string& path, Access access);
  std::error_code describe(FileStatus& status) const;
  // `count` is 0 at the end of the file.
  std::error_code read(std::span<char> room, size_t& count) const;
  std::error_code write_and_close(std::string_view bytes);

 private:
  static constexpr intptr_t kClosed = -1;

  intptr_t handle_ = kClosed;
};

// The last part of a path.
std::string_view file_name(std::string_view path);
// Whether these would be one file, in one directory.
bool are_same_name(std::string_view a, std::string_view b);

// Follows links.
FileStatus status(const std::string& path);
// The path to replace so as to write `path` and keep its links. Empty if only writing through `path` would do.
std::string path_to_replace(const std::string& path);
std::vector<std::string> entries_of(const std::string& directory);

// Readers of `to` see the old file or the new one, whole.
std::error_code replace_file(const std::string& from, const std::string& to);
void remove_file(const std::string& path);

uint32_t process_id();

enum class Stream : uint8_t { Output, Errors };

// Unbuffered. Gives false if some of the text was lost.
bool print(Stream stream, std::string_view text);
// Whether Stream::Errors is a terminal, now ready for ANSI colours.
bool prepare_colors();

}  // namespace sheen::os
