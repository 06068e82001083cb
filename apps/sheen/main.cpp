// The command-line compiler.
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

#include "driver/compile.h"
#include "driver/deliver.h"
#include "heap.h"

namespace {

// What needs LLVM, Vulkan, YAML or SPIRV-Tools is the work of sheen-run, in this program's own folder. Returns only if
// it fails.
int hand_over(char** argv) {
  constexpr int kCannotRun = 2;
  std::string path(PATH_MAX, '\0');
  const ssize_t length = ::readlink("/proc/self/exe", path.data(), path.size());
  path.resize(length < 0 ? 0 : length);
  path.replace(path.rfind('/') + 1, path.size(), "sheen-run");
  ::execv(path.c_str(), argv);
  std::fprintf(stderr, "error: cannot start '%s': %s\n", path.c_str(), std::strerror(errno));
  return kCannotRun;
}

}  // namespace

int main(int argc, char** argv) {
  sheen::app::prepare_heap();
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  if (!arguments.empty() && arguments[0] == "run") return hand_over(argv);
  sheen::DiskFiles files;
  const sheen::CompileResult result =
      sheen::driver::compile_command(arguments, files, {.shows_color = sheen::driver::terminal_shows_color});
  if (result.needs_sheen_run) return hand_over(argv);
  const bool succeeded = sheen::driver::deliver(result) && result.succeeded;
  std::_Exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);  // Nothing needs tearing down.
}
