// Through system calls, since <filesystem> would bring locales into start-up.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>

#include "os/os.h"

namespace sheen::os {
namespace {

std::error_code error_unless(bool succeeded) { return {succeeded ? 0 : errno, std::generic_category()}; }

FileStatus status_of(const struct stat& facts) {
  const FileKind kind = S_ISREG(facts.st_mode)   ? FileKind::Plain
                        : S_ISDIR(facts.st_mode) ? FileKind::Directory
                                                 : FileKind::Stream;
  return {kind, {static_cast<uint64_t>(facts.st_dev), facts.st_ino}, static_cast<uint64_t>(facts.st_size)};
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace

OpenFile::~OpenFile() {
  if (handle_ != kClosed) ::close(static_cast<int>(handle_));
}

std::error_code OpenFile::open(const std::string& path, Access access) {
  constexpr mode_t kNewFileMode = 0666;
  constexpr int kFlagsByAccess[] = {O_RDONLY, O_WRONLY | O_CREAT | O_EXCL, O_WRONLY | O_CREAT | O_APPEND};
  handle_ = ::open(path.c_str(), kFlagsByAccess[static_cast<size_t>(access)] | O_CLOEXEC, kNewFileMode);
  if (handle_ == kClosed && errno == ENOTDIR && access == Access::Read) errno = ENOENT;
  return error_unless(handle_ != kClosed);
}

std::error_code OpenFile::describe(FileStatus& status) const {
  struct stat facts {};
  const std::error_code error = error_unless(::fstat(static_cast<int>(handle_), &facts) == 0);
  status = status_of(facts);
  return error;
}

std::error_code OpenFile::read(std::span<char> room, size_t& count) const {
  for (;;) {
    const ssize_t result = ::read(static_cast<int>(handle_), room.data(), room.size());
    count = result < 0 ? 0 : result;
    if (result >= 0 || errno != EINTR) return error_unless(result >= 0);
  }
}

std::error_code OpenFile::write_and_close(std::string_view bytes) {
  return error_unless(write_all(static_cast<int>(handle_), bytes) &&
                      ::close(static_cast<int>(std::exchange(handle_, kClosed))) == 0);
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool are_same_name(std::string_view a, std::string_view b) { return a == b; }

FileStatus status(const std::string& path) {
  struct stat facts {};
  return ::stat(path.c_str(), &facts) == 0 ? status_of(facts) : FileStatus{};
}

std::string path_to_replace(const std::string& path) {
  constexpr int kMostLinks = 40;
  // Link by link, since the last may name a file that does not exist yet.
  std::string place = path;
  for (int links = 0; links < kMostLinks; ++links) {
    char target[PATH_MAX];
    const ssize_t length = ::readlink(place.c_str(), target, sizeof target);
    if (length <= 0) return place;
    if (place.starts_with("/dev/fd/") || place.starts_with("/proc/")) break;  // Where /dev/stdout leads.
    place.replace(target[0] == '/' ? 0 : place.rfind('/') + 1, place.size(), target, length);
  }
  return {};
}

std::vector<std::string> entries_of(const std::string& directory) {
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(::opendir(directory.empty() ? "." : directory.c_str()), ::closedir);
  std::vector<std::string> names;
  while (const dirent* entry = entries ? ::readdir(entries.get()) : nullptr) names.emplace_back(entry->d_name);
  return names;
}

std::error_code replace_file(const std::string& from, const std::string& to) {
  return error_unless(std::rename(from.c_str(), to.c_str()) == 0);
}

void remove_file(const std::string& path) { ::unlink(path.c_str()); }

uint32_t process_id() { return static_cast<uint32_t>(::getpid()); }

bool print(Stream stream, std::string_view text) {
  if (text.empty()) return true;
  std::FILE* file = stream == Stream::Output ? stdout : stderr;  // To follow what a kernel has printed.
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

bool prepare_colors() { return ::isatty(STDERR_FILENO) != 0; }

}  // namespace sheen::os
