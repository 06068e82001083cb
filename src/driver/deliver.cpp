#include "driver/deliver.h"

#include <cstdlib>

#include "os/os.h"

namespace sheen::driver {

bool terminal_shows_color() {
  const auto variable = [](const char* name) -> std::string_view {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one.
    return value ? value : "";
  };
  return variable("NO_COLOR").empty() && variable("TERM") != "dumb" && os::prepare_colors();
}

bool deliver(const CompileResult& result) {
  const std::string problem =
      os::print(os::Stream::Output, result.text) ? write_files(result) : "cannot write standard output";
  os::print(os::Stream::Errors, result.diagnostics);
  if (!problem.empty()) {
    os::print(os::Stream::Errors, "error: " + problem + '\n');
  } else if (!result.object.empty() && result.files.empty() && result.text.empty()) {
    os::print(os::Stream::Errors, "note: the shader compiled; -Fo FILE or -Fh FILE would save it\n");
  }
  return problem.empty();
}

}  // namespace sheen::driver
