#include "base/path.h"
#include "sheen/file_source.h"

namespace sheen {

void MemoryFiles::add(std::string_view path, std::string bytes) { files_[tidy(path, true)] = std::move(bytes); }

bool MemoryFiles::copy(const std::string& path, File& file) const {
  const auto found = files_.find(tidy(path, true));
  if (found == files_.end()) return false;
  file.bytes.reserve(found->second.size() + File::kSpareCapacity);
  file.bytes = found->second;
  return true;
}

std::error_code MemoryFiles::read(const std::string& path, File& file) {
  if (copy(path, file)) return {};
  return others_ ? others_->read(path, file) : std::make_error_code(std::errc::no_such_file_or_directory);
}

std::error_code MemoryFiles::read_named(const std::string& path, File& file) {
  if (copy(path, file)) return {};
  return others_ ? others_->read_named(path, file) : std::make_error_code(std::errc::no_such_file_or_directory);
}

std::string MemoryFiles::find_ignoring_case(const std::string& path) {
  return others_ ? others_->find_ignoring_case(path) : "";
}

std::vector<std::string> MemoryFiles::list(const std::string& directory) {
  std::vector<std::string> names = others_ ? others_->list(directory) : std::vector<std::string>{};
  for (const auto& [path, bytes] : files_) {
    if (path.starts_with(directory) && path.find('/', directory.size()) == std::string::npos)
      names.push_back(path.substr(directory.size()));
  }
  return names;
}

}  // namespace sheen
