#include "tests/dxil/read/shaders.h"

#include <gtest/gtest.h>

#include "dxil/bitcode/writer.h"
#include "dxil/container/container.h"
#include "dxil/read/container.h"

namespace sheen::test {
namespace {

class OneInput final : public FileSource {
 public:
  explicit OneInput(std::string_view bytes) : bytes_(bytes) {}

  std::error_code read(const std::string& /*path*/, File& file) override {
    file.bytes = bytes_;
    return {};
  }

 private:
  std::string_view bytes_;
};

}  // namespace

CompileResult compile_input(std::string_view bytes, std::vector<std::string_view> arguments) {
  OneInput files(bytes);
  arguments.insert(arguments.end(), {"--verify-ir", "input"});
  return compile(arguments, files);
}

std::string container_of(std::string_view source, std::vector<std::string_view> arguments) {
  const CompileResult result = compile_input(source, std::move(arguments));
  EXPECT_TRUE(result.succeeded) << result.diagnostics;
  return result.object;
}

std::string lifted_text(std::string_view container) {
  const CompileResult result = compile_input(container, {"--passes=sweep", "--emit-ir=final"});
  return result.diagnostics + result.text;
}

dxil::bitcode::Module module_of(std::string_view container) {
  Diagnostics diagnostics;
  return dxil::read_program(dxil::bitcode_of(dxil::Container(container, diagnostics).program())).module;
}

std::string container_of(const dxil::bitcode::Module& module) {
  const dxil::Part part{"DXIL", dxil::program_part({ir::Stage::Compute}, dxil::bitcode::write(module))};
  const dxil::Bytes bytes = dxil::assemble({&part, 1});
  return {bytes.begin(), bytes.end()};
}

}  // namespace sheen::test
