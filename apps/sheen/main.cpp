// The command-line compiler.
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "heap.h"
#include "sheen/compile.h"

namespace {

bool print(std::FILE* stream, std::string_view text) {
  return text.empty() || (std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0);
}

}  // namespace

int main(int argc, char** argv) {
  sheen::app::prepare_heap();
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  sheen::DiskFiles files;
  sheen::CompileResult result = sheen::compile(arguments, files);

  const std::string problem = print(stdout, result.text) ? sheen::write_files(result) : "cannot write standard output";
  if (!problem.empty()) {
    result.diagnostics += "error: " + problem + '\n';
  } else if (!result.object.empty() && result.files.empty()) {
    result.diagnostics += "note: the shader compiled; -Fo FILE or -Fh FILE would save it\n";
  }
  print(stderr, result.diagnostics);
  std::_Exit(result.succeeded && problem.empty() ? EXIT_SUCCESS : EXIT_FAILURE);  // Nothing needs tearing down.
}
