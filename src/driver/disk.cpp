// Reading sources from the disk, and writing outputs whole.
#include <new>
#include <utility>

#include "base/format.h"
#include "base/text.h"
#include "driver/words.h"
#include "os/os.h"
#include "sheen/compile.h"

namespace sheen {
namespace {

using os::FileKind;

constexpr size_t kLargestFile = size_t{1} << 30;

std::string directory_of(std::string_view path) {
  return std::string(path.substr(0, path.size() - os::file_name(path).size()));
}

bool have_same_name(std::string_view a, std::string_view b) {
  return os::are_same_name(os::file_name(a), os::file_name(b));
}

bool are_same_file(const os::FileStatus& a, const os::FileStatus& b) {
  return a.kind != FileKind::Missing && a.kind == b.kind && a.identity == b.identity;
}

// Neither file need exist.
bool are_same_place(std::string_view a, std::string_view b) {
  return have_same_name(a, b) && are_same_file(os::status(directory_of(a) + '.'), os::status(directory_of(b) + '.'));
}

// The entry of a directory that has this name or, failing that, has it in other letter case.
std::string find_entry(const std::string& directory, const std::string& name) {
  if (os::status(directory + name).kind != FileKind::Missing) return name;
  std::string least;
  for (const std::string& entry : os::entries_of(directory)) {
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
      if (!staged.temporary.empty()) os::remove_file(staged.temporary);
    }
  }

  std::string add(const OutputFile& file) {
    const os::FileStatus status = os::status(file.path);
    if (status.kind == FileKind::Directory) return problem(file.path, std::make_error_code(std::errc::is_a_directory));
    const std::string path = status.kind == FileKind::Stream ? "" : os::path_to_replace(file.path);
    if (path.empty()) {
      streams_.push_back(&file);
      return {};
    }
    if (is_input(path, status)) return format("cannot write '{}': it is one of the source files", file.path);
    for (const Staged& other : staged_) {
      if (are_same_place(other.path, path)) return format("'{}' is named for two outputs", file.path);
    }
    return problem(file.path, stage(path, file.bytes));
  }

  std::string commit() {
    for (const OutputFile* file : streams_) {
      os::OpenFile stream;
      std::error_code error = stream.open(file->path, os::Access::Append);
      if (!error) error = stream.write_and_close(file->bytes);
      if (error) return problem(file->path, error);
    }
    for (Staged& staged : staged_) {
      if (const std::error_code error = os::replace_file(staged.temporary, staged.path)) {
        return problem(staged.path, error);
      }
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

  bool is_input(std::string_view path, const os::FileStatus& output) const {
    if (output.kind == FileKind::Missing) return false;
    for (const std::string& input : inputs_) {
      // Comparing names first spares a system call for each header. Some file systems ignore letter case.
      const bool may_be = &input == inputs_.data() || have_same_name(input, path) ||
                          equal_ignoring_case(os::file_name(input), os::file_name(path));
      if (may_be && are_same_file(os::status(input), output)) return true;
    }
    return false;
  }

  std::error_code stage(const std::string& path, std::string_view bytes) {
    const std::string directory = directory_of(path);
    for (size_t attempt = staged_.size();; ++attempt) {
      std::string temporary = format("{}.sheen-{}-{}.tmp", directory, os::process_id(), attempt);
      os::OpenFile file;
      const std::error_code error = file.open(temporary, os::Access::Create);
      if (error == std::errc::file_exists) continue;
      if (error) return error;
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
  os::OpenFile input;
  os::FileStatus status;
  if (const std::error_code error = input.open(path, os::Access::Read)) return error;
  if (const std::error_code error = input.describe(status)) return error;
  if (status.kind == FileKind::Directory) return std::make_error_code(std::errc::is_a_directory);
  // Some network drives number no files.
  if (status.identity.index != 0) file.identity = format("{:x}:{:x}", status.identity.volume, status.identity.index);

  // A pipe has no size, so read until the end; a plain file takes one call.
  size_t size = 0;
  for (size_t room = status.size + File::kSpareCapacity; size < kLargestFile && status.size < kLargestFile;) {
    try {
      file.bytes.resize(room);
    } catch (const std::bad_alloc&) {
      file.bytes = {};
      return std::make_error_code(std::errc::not_enough_memory);
    }
    size_t count = 0;
    if (const std::error_code error = input.read(std::span(file.bytes).subspan(size), count)) return error;
    size += count;
    if (count == 0 || (status.kind == FileKind::Plain && size == status.size)) {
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

std::vector<std::string> DiskFiles::list(const std::string& directory) { return os::entries_of(directory); }

std::string write_files(const CompileResult& result) {
  StagedFiles staged(result.dependencies);
  for (const OutputFile& file : result.files) {
    std::string problem = staged.add(file);
    if (!problem.empty()) return problem;
  }
  return staged.commit();
}

}  // namespace sheen
