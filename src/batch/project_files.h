// One thread's view of a project's files. It reads each once, and notes all that a compile has looked for.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "base/digest.h"
#include "hlsl/preprocess/digested_files.h"

namespace sheen::batch {

// What is at a path: its contents, or the reason that there are none.
Digest state_of(std::error_code error, const File& file);

struct PathState {
  std::string path;  // From the working directory.
  Digest state;

  bool operator==(const PathState&) const = default;
};

class ProjectFiles final : public hlsl::DigestedFiles {
 public:
  explicit ProjectFiles(std::string root) : root_(std::move(root)) {}

  Loan lend(const std::string& path) override;
  std::string find_ignoring_case(const std::string& path) override;
  std::vector<std::string> list(const std::string& directory) override;

  void begin_job();
  // Every path that the job has tried, with those where nothing was: a file that appears there would be found first.
  std::vector<std::string> paths_tried() const;
  // Stands for all that reading these paths would tell a compile.
  Digest fingerprint(const std::vector<std::string>& paths);
  // For every job so far.
  std::vector<PathState> states() const;

  std::string on_disk(const std::string& path) const;

 private:
  struct Known {
    std::error_code error;
    File file;
    Digest state;
    uint64_t identity = 0;
    bool is_loaded = false;
    bool has_changed = false;  // Between two readings.
  };
  using Entry = std::pair<const std::string, Known>;

  Entry& look_up(const std::string& path, bool needs_bytes);

  std::string root_;
  DiskFiles disk_;
  std::unordered_map<std::string, Known> known_;
  std::vector<const std::string*> tried_;
  size_t loaded_bytes_ = 0;
};

}  // namespace sheen::batch
