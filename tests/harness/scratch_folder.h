// A folder that lasts for one test.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace sheen::test {

class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string path(std::string_view name) const { return root_ / name; }
  // Gives the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;
  std::string read(std::string_view name) const;
  std::vector<std::string> names() const;

 private:
  std::filesystem::path root_;
};

}  // namespace sheen::test
