#include "shader.h"

#include <stdexcept>

#include "driver/compile.h"

namespace sheen::testing {
namespace {

class OneFile final : public FileSource {
 public:
  explicit OneFile(std::string_view text) : text_(text) {}

  std::error_code read(const std::string& /*path*/, File& file) override {
    file.bytes = text_;
    return {};
  }

 private:
  std::string_view text_;
};

class Loader final : public driver::KernelBackEnd {
 public:
  driver::KernelFiles finish(ir::Module& optimised, const driver::Options& options, Diagnostics& diagnostics) override {
    module = std::make_unique<ir::Module>(std::move(optimised));
    kernel = kernel::cpu::Kernel::compile(*module, options.cpu, diagnostics);
    return {};
  }

  std::unique_ptr<ir::Module> module;
  std::unique_ptr<kernel::cpu::Kernel> kernel;
};

}  // namespace

Shader::Shader(std::string_view source, std::vector<std::string_view> options) {
  OneFile file(source);
  Loader loader;
  options.insert(options.end(),
                 {"--target", "cpu", "-T", "cs_6_7", "-enable-16bit-types", "--verify-ir", "kernel.hlsl"});
  const CompileResult result = driver::compile(options, file, loader);
  if (!result.succeeded) throw std::runtime_error(result.diagnostics);
  module_ = std::move(loader.module);
  kernel_ = std::move(loader.kernel);
}

std::vector<std::string> Shader::run(const std::vector<kernel::Descriptor>& arguments, kernel::Grid grid) const {
  kernel::cpu::DispatchResult result = kernel_->dispatch({grid, arguments});
  if (result.status != kernel::cpu::DispatchResult::Status::Finished) throw std::runtime_error(result.error);
  return std::move(result.printed);
}

}  // namespace sheen::testing
