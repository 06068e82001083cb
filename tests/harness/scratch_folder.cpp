#include "tests/harness/scratch_folder.h"

#include <algorithm>
#include <fstream>
#include <iterator>

namespace sheen::test {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
  if (directory_.error()) throw std::system_error(directory_.error(), directory_.path());
}

std::string ScratchFolder::write(std::string_view name, std::string_view bytes) const {
  fs::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << bytes;
  return path(name);
}

std::string ScratchFolder::read(std::string_view name) const {
  std::ifstream file(root_ / name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> ScratchFolder::names() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(root_)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

}  // namespace sheen::test
