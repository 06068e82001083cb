// All that Sheen asks of the file system, through POSIX. <filesystem> would bring locales into start-up.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>

#include "base/format.h"
#include "base/text.h"
#include "driver/words.h"
#include "sheen/compile.h"

namespace sheen {
namespace {

constexpr size_t kLargestFile = size_t{1} << 30;
constexpr mode_t kNewFileMode = 0666;

std::error_code last_error() { return {errno, std::generic_category()}; }

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int number() const { return number_; }

  std::error_code write_and_close(std::string_view bytes) {
    while (number_ >= 0 && !bytes.empty()) {
      const ssize_t count = ::write(number_, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) return last_error();
      if (count > 0) bytes.remove_prefix(count);
    }
    return number_ >= 0 && ::close(std::exchange(number_, -1)) == 0 ? std::error_code{} : last_error();
  }

 private:
  int number_;
};

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string directory_of(std::string_view path) { return std::string(path.substr(0, path.rfind('/') + 1)); }

bool are_same_file(const struct stat& a, const struct stat& b) { return a.st_dev == b.st_dev && a.st_ino == b.st_ino; }

// Neither file need exist.
bool are_same_place(std::string_view a, std::string_view b) {
  struct stat first {};
  struct stat second {};
  return file_name(a) == file_name(b) && ::stat((directory_of(a) + '.').c_str(), &first) == 0 &&
         ::stat((directory_of(b) + '.').c_str(), &second) == 0 && are_same_file(first, second);
}

std::vector<std::string> entries_of(const std::string& directory) {
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(::opendir(directory.empty() ? "." : directory.c_str()), ::closedir);
  std::vector<std::string> names;
  while (const dirent* entry = entries ? ::readdir(entries.get()) : nullptr) names.emplace_back(entry->d_name);
  return names;
}

// The entry of a directory that has this name or, failing that, has it in other letter case.
std::string find_entry(const std::string& directory, const std::string& name) {
  if (::access((directory + name).c_str(), F_OK) == 0) return name;
  std::string least;
  for (const std::string& entry : entries_of(directory)) {
    if (equal_ignoring_case(entry, name) && (least.empty() || entry < least)) least = entry;
  }
  return least;
}

// Files are written beside their places, and moved there once all of them are whole.
class StagedFiles {
 public:
  explicit StagedFiles(std::span<const std::string> inputs) : inputs_(inputs) {}
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles() {
    for (const Staged& staged : staged_) {
      if (!staged.temporary.empty()) ::unlink(staged.temporary.c_str());
    }
  }

  std::string add(const OutputFile& file) {
    std::string path = file.path;
    struct stat status {};
    if (::lstat(path.c_str(), &status) == 0) {
      const bool is_link = S_ISLNK(status.st_mode);
      const bool exists = !is_link || ::stat(path.c_str(), &status) == 0;
      if (exists && S_ISDIR(status.st_mode)) return problem(path, std::make_error_code(std::errc::is_a_directory));
      // A device, a pipe or a link such as /dev/stdout must be written, not replaced.
      if (!exists || !S_ISREG(status.st_mode) ||
          (is_link && (path.starts_with("/dev/") || path.starts_with("/proc/")))) {
        streams_.push_back(&file);
        return {};
      }
      if (is_link) path = resolve(path);
      if (is_input(path, status)) return format("cannot write '{}': it is one of the source files", file.path);
    }
    for (const Staged& other : staged_) {
      if (are_same_place(other.path, path)) return format("'{}' is named for two outputs", file.path);
    }
    return problem(file.path, stage(path, file.bytes));
  }

  std::string commit() {
    for (const OutputFile* file : streams_) {
      Descriptor stream(::open(file->path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, kNewFileMode));
      if (const std::error_code error = stream.write_and_close(file->bytes)) return problem(file->path, error);
    }
    for (Staged& staged : staged_) {
      if (std::rename(staged.temporary.c_str(), staged.path.c_str()) != 0) return problem(staged.path, last_error());
      staged.temporary.clear();
    }
    return {};
  }

 private:
  struct Staged {
    std::string path;
    std::string temporary;
  };

  static std::string problem(std::string_view path, std::error_code error) {
    return error ? format("cannot write '{}': {}", path, error.message()) : "";
  }

  static std::string resolve(const std::string& link) {
    const std::unique_ptr<char, void (*)(void*)> target(::realpath(link.c_str(), nullptr), std::free);
    return target ? target.get() : link;
  }

  bool is_input(std::string_view path, const struct stat& output) const {
    for (const std::string& input : inputs_) {
      struct stat status {};
      // Comparing names first spares a system call for each header.
      const bool may_be = &input == inputs_.data() || file_name(input) == file_name(path);
      if (may_be && ::stat(input.c_str(), &status) == 0 && are_same_file(status, output)) return true;
    }
    return false;
  }

  std::error_code stage(const std::string& path, std::string_view bytes) {
    const std::string directory = directory_of(path);
    for (size_t attempt = staged_.size();; ++attempt) {
      std::string temporary = format("{}.sheen-{}-{}.tmp", directory, ::getpid(), attempt);
      Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kNewFileMode));
      if (file.number() < 0 && errno == EEXIST) continue;
      if (file.number() < 0) return last_error();
      staged_.push_back({path, std::move(temporary)});
      return file.write_and_close(bytes);
    }
  }

  std::span<const std::string> inputs_;
  std::vector<Staged> staged_;
  std::vector<const OutputFile*> streams_;
};

}  // namespace

std::error_code DiskFiles::read(const std::string& path, File& file) {
  const Descriptor input(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (input.number() < 0 && errno == ENOTDIR) return std::make_error_code(std::errc::no_such_file_or_directory);
  if (input.number() < 0 || ::fstat(input.number(), &status) != 0) return last_error();
  if (S_ISDIR(status.st_mode)) return std::make_error_code(std::errc::is_a_directory);
  file.identity = format("{:x}:{:x}", status.st_dev, status.st_ino);

  // A pipe has no size, so read until the end; a plain file takes one call.
  const auto expected = static_cast<size_t>(status.st_size);
  size_t size = 0;
  for (size_t room = expected + File::kSpareCapacity; size < kLargestFile && expected < kLargestFile;) {
    file.bytes.resize(room);
    const ssize_t count = ::read(input.number(), file.bytes.data() + size, room - size);
    if (count < 0 && errno != EINTR) return last_error();
    if (count > 0) size += count;
    if (count == 0 || (count > 0 && S_ISREG(status.st_mode) && size == expected)) {
      file.bytes.resize(size);
      return {};
    }
    if (size == room) room *= 2;
  }
  return std::make_error_code(std::errc::file_too_large);
}

std::string DiskFiles::find_ignoring_case(const std::string& path) {
  std::string found;
  for (std::string_view rest = path; !rest.empty();) {
    const std::string name(driver::take_word(rest, '/'));
    const std::string entry = find_entry(found, name);
    if (entry.empty() && !name.empty()) return {};
    found += rest.empty() ? entry : entry + '/';
  }
  return found == path ? "" : found;
}

std::vector<std::string> DiskFiles::list(const std::string& directory) { return entries_of(directory); }

std::string write_files(const CompileResult& result) {
  StagedFiles staged(result.dependencies);
  for (const OutputFile& file : result.files) {
    std::string problem = staged.add(file);
    if (!problem.empty()) return problem;
  }
  return staged.commit();
}

}  // namespace sheen
