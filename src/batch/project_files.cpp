#include "batch/project_files.h"

#include <algorithm>

#include "batch/settings.h"

namespace sheen::batch {
namespace {

constexpr size_t kMostLoadedBytes = 16 << 20;

}  // namespace

Digest state_of(std::error_code error, const File& file) {
  return error ? Digest{static_cast<uint64_t>(error.value()), 0} : digest_of(file.bytes);
}

ProjectFiles::Loan ProjectFiles::lend(const std::string& path) {
  const Entry& entry = look_up(path, true);
  const Known& known = entry.second;
  tried_.push_back(&entry.first);
  return {known.error, known.file, known.state};
}

std::string ProjectFiles::find_ignoring_case(const std::string& path) {
  const std::string whole = on_disk(path);
  const std::string found = disk_.find_ignoring_case(whole);
  return found.substr(std::min(whole.size() - path.size(), found.size()));
}

std::vector<std::string> ProjectFiles::list(const std::string& directory) { return disk_.list(on_disk(directory)); }

// Contents are dropped only here, so a job sees one version of each file.
void ProjectFiles::begin_job() {
  tried_.clear();
  if (loaded_bytes_ <= kMostLoadedBytes) return;
  loaded_bytes_ = 0;
  for (Entry& entry : known_) {
    entry.second.is_loaded = false;
    std::string().swap(entry.second.file.bytes);
  }
}

std::vector<std::string> ProjectFiles::paths_tried() const {
  std::vector<std::string> paths;
  paths.reserve(tried_.size());
  for (const std::string* path : tried_) paths.push_back(*path);
  return paths;
}

Digest ProjectFiles::fingerprint(const std::vector<std::string>& paths) {
  std::vector<uint64_t> identities;
  std::vector<uint64_t> facts;
  identities.reserve(paths.size());
  facts.reserve(3 * paths.size());
  for (const std::string& path : paths) {
    const Known& known = look_up(path, false).second;
    identities.push_back(known.identity);
    // To `#pragma once`, a link to a file is not a copy of it.
    const auto first_alias = static_cast<uint64_t>(std::ranges::find(identities, known.identity) - identities.begin());
    facts.insert(facts.end(), {known.state.low, known.state.high, first_alias});
  }
  return digest_of({reinterpret_cast<const char*>(facts.data()), facts.size() * sizeof(uint64_t)});
}

std::vector<PathState> ProjectFiles::states() const {
  std::vector<PathState> states;
  states.reserve(known_.size());
  for (const auto& [path, known] : known_)
    states.push_back({on_disk(path), known.has_changed ? Digest{} : known.state});
  return states;
}

std::string ProjectFiles::on_disk(const std::string& path) const { return is_absolute(path) ? path : root_ + path; }

ProjectFiles::Entry& ProjectFiles::look_up(const std::string& path, bool needs_bytes) {
  const auto [entry, is_new] = known_.try_emplace(path);
  Known& known = entry->second;
  if (!is_new && (known.is_loaded || !needs_bytes)) return *entry;
  known.file = {};
  known.error = disk_.read(on_disk(path), known.file);
  const Digest state = state_of(known.error, known.file);
  known.has_changed |= !is_new && state != known.state;
  known.state = state;
  known.identity = digest_of(known.file.identity).low;
  known.is_loaded = true;
  loaded_bytes_ += known.file.bytes.size();
  return *entry;
}

}  // namespace sheen::batch
