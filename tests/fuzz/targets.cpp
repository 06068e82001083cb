#include "tests/fuzz/targets.h"

#include <cstdio>
#include <cstdlib>

#include "base/format.h"
#include "driver/response_files.h"

namespace sheen::fuzz {

void require(bool holds, std::string_view promise, std::string_view evidence) {
  if (holds) return;
  std::fputs(format("Broken promise: {}\n{}\n", promise, evidence).c_str(), stderr);
  std::abort();
}

CompileResult compile_checked(std::string_view options, std::string_view name, std::string_view source) {
  const std::vector<std::string> words = driver::split_arguments(options);
  std::vector<std::string_view> arguments(words.begin(), words.end());
  arguments.insert(arguments.end(), {"--verify-ir", name});
  MemoryFiles files(&sample_includes());
  files.add(name, std::string(source));
  CompileResult result = compile(arguments, files);
  require(result.diagnostics.find("error: the IR is invalid") == std::string::npos, "passes keep the IR valid",
          result.diagnostics);
  return result;
}

void compile_to_both(std::string_view options, std::string_view name, std::string_view source) {
  if (compile_checked(options, name, source).object.starts_with("DXBC"))
    compile_checked(format("{} -spirv -fspv-target-env=vulkan1.3", options), name, source);
}

}  // namespace sheen::fuzz
