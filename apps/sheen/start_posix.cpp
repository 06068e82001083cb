#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <string>
#include <vector>

#include "base/format.h"
#include "os/os.h"
#include "program.h"

// sheen-run lies beside this program's real file, by whatever link that was started.
int sheen::app::hand_over(std::span<const std::string_view> arguments) {
  std::string path(PATH_MAX, '\0');
  const ssize_t length = ::readlink("/proc/self/exe", path.data(), path.size());
  path.resize(length < 0 ? 0 : length);
  path.replace(path.rfind('/') + 1, path.size(), "sheen-run");

  std::vector<std::string> copies(arguments.begin(), arguments.end());
  std::vector<char*> words{path.data()};
  for (std::string& copy : copies) words.push_back(copy.data());
  words.push_back(nullptr);
  if (length > 0) ::execv(path.c_str(), words.data());
  const std::string_view reason = std::strerror(errno);
  os::print(os::Stream::Errors,
            format("error: cannot start '{}': {}\nnote: it is built on Linux, with SHEEN_RUN=ON\n", path, reason));
  return kCannotRun;
}

int main(int argc, char** argv) {
  return sheen::app::run_program(std::vector<std::string_view>(argv + 1, argv + argc));
}
