#include "driver/deliver.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace sheen::driver {
namespace {

bool print_to(std::FILE* stream, std::string_view text) {
  return text.empty() || (std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0);
}

}  // namespace

bool terminal_shows_color() {
  const auto variable = [](const char* name) -> std::string_view {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one.
    return value ? value : "";
  };
  return variable("NO_COLOR").empty() && variable("TERM") != "dumb" && ::isatty(STDERR_FILENO) != 0;
}

bool deliver(const CompileResult& result) {
  const std::string problem = print_to(stdout, result.text) ? write_files(result) : "cannot write standard output";
  print_to(stderr, result.diagnostics);
  if (!problem.empty()) {
    print_to(stderr, "error: " + problem + '\n');
  } else if (!result.object.empty() && result.files.empty() && result.text.empty()) {
    print_to(stderr, "note: the shader compiled; -Fo FILE or -Fh FILE would save it\n");
  }
  return problem.empty();
}

}  // namespace sheen::driver
