#include "tests/fuzz/targets.h"

#include <cstdio>
#include <cstdlib>

#include "base/format.h"
#include "driver/observer.h"
#include "driver/response_files.h"
#include "driver/words.h"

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
  // Any other line may quote the source, in which libFuzzer soon learns to write these words.
  std::string_view last_line;
  for (std::string_view rest = result.diagnostics; !rest.empty();) last_line = driver::take_word(rest, '\n');
  require(!last_line.starts_with(format("error: {}", driver::kInvalidIr)), "passes keep the IR valid", last_line);
  return result;
}

void compile_to_both(std::string_view options, std::string_view name, std::string_view source) {
  if (compile_checked(options, name, source).object.starts_with("DXBC"))
    compile_checked(format("{} -spirv -fspv-target-env=vulkan1.3", options), name, source);
}

}  // namespace sheen::fuzz
