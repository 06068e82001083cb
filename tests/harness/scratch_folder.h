// The files of a folder that lasts for one test.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "os/process.h"

namespace sheen::test {

class ScratchFolder {
 public:
  ScratchFolder();

  std::string path(std::string_view name) const { return root_ / name; }
  // Gives the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;
  std::string read(std::string_view name) const;
  std::vector<std::string> names() const;

 private:
  os::ScratchDirectory directory_;
  std::filesystem::path root_ = directory_.path();
};

}  // namespace sheen::test
