// The results of earlier builds, a file for each. An entry appears whole or not at all, carries a checksum, and is
// used only if every path that its compile tried still holds the same. So builds share a cache with no lock, and
// whatever befalls it costs only time.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/digest.h"
#include "batch/plan.h"
#include "batch/project_files.h"
#include "sheen/compile.h"

namespace sheen::batch {

// What a build needs of a compile.
struct Product {
  std::string messages;
  Digest object;
  uint64_t object_size = 0;
  std::vector<OutputFile> files;
  std::vector<std::string> paths_tried;
};

// Each thread has its own copy.
class Cache {
 public:
  // Nothing if the running program cannot be read, since its bytes are a part of every key.
  static std::optional<Cache> open(const Settings& settings);

  std::optional<Product> find(const Job& job, ProjectFiles& files) const;
  // Gives what went wrong, or nothing.
  std::string store(const Job& job, ProjectFiles& files, const Product& product);
  // Brings what this copy has added to back within bounds, by dropping the entries that were used longest ago.
  void trim();

 private:
  // Trimming lists only one.
  static constexpr size_t kShelves = 16;

  Digest key_of(const Job& job, ProjectFiles& files) const;
  std::string shelf_path(size_t shelf) const;
  void trim_shelf(size_t shelf);

  std::string directory_;
  Digest compiler_;
  uint64_t shelf_limit_ = 0;
  uint64_t trim_interval_ = 0;
  std::array<uint64_t, kShelves> bytes_added_{};
};

}  // namespace sheen::batch
