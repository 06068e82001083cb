#include "shader.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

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

Loader load(std::string_view source, std::vector<std::string_view> options, std::string_view jit) {
  OneFile file(source);
  Loader loader;
  options.insert(options.begin(), {"--jit", jit});
  options.insert(options.end(),
                 {"--target", "cpu", "-T", "cs_6_7", "-enable-16bit-types", "--verify-ir", "kernel.hlsl"});
  const CompileResult result = driver::compile(options, file, loader);
  if (!result.succeeded) throw std::runtime_error(result.diagnostics);
  return loader;
}

// All that a dispatch can write.
std::vector<std::span<uint8_t>> writable_memory(std::span<const kernel::Binding> bindings,
                                                std::span<const kernel::Descriptor> arguments) {
  std::vector<std::span<uint8_t>> memory;
  for (size_t i = 0; i < std::min(bindings.size(), arguments.size()); ++i) {
    std::span<const kernel::Descriptor> row = arguments.subspan(i, 1);
    if (bindings[i].kind != kernel::BindingKind::Single)
      row = {static_cast<const kernel::Descriptor*>(row[0].data), row[0].size / sizeof(kernel::Descriptor)};
    if (bindings[i].global && bindings[i].resource.access == ir::ResourceAccess::ReadOnly) continue;
    for (const kernel::Descriptor& it : row) {
      memory.emplace_back(static_cast<uint8_t*>(it.data), it.size);
      if (it.counter != nullptr) memory.emplace_back(reinterpret_cast<uint8_t*>(it.counter), sizeof(uint32_t));
    }
  }
  return memory;
}

}  // namespace

Shader::Shader(std::string_view source, const std::vector<std::string_view>& options) {
  Loader compiled = load(source, options, "always");
  module_ = std::move(compiled.module);
  kernel_ = std::move(compiled.kernel);
  Loader interpreted = load(source, options, "never");
  interpreted_module_ = std::move(interpreted.module);
  interpreted_ = std::move(interpreted.kernel);
}

void Shader::compare_tiers(const kernel::cpu::Dispatch& dispatch) const {
  const std::vector<std::span<uint8_t>> memory = writable_memory(kernel_->bindings(), dispatch.arguments);
  const auto read = [&] {
    std::vector<uint8_t> bytes;
    for (const std::span<uint8_t> part : memory) bytes.insert(bytes.end(), part.begin(), part.end());
    return bytes;
  };
  const std::vector<uint8_t> before = read();
  const auto outcome = [&](const kernel::cpu::Kernel& kernel) {
    kernel::cpu::DispatchResult ended = kernel.dispatch(dispatch);
    EXPECT_TRUE(ended.status != kernel::cpu::DispatchResult::Status::TimedOut) << ended.error;
    std::pair result(read(), std::move(ended.printed));
    const uint8_t* next = before.data();
    for (const std::span<uint8_t> part : memory)
      std::copy_n(std::exchange(next, next + part.size()), part.size(), part.begin());
    return result;
  };
  const auto compiled = outcome(*kernel_);
  const auto interpreted = outcome(*interpreted_);
  const auto [one, other] = std::ranges::mismatch(compiled.first, interpreted.first);
  EXPECT_TRUE(one == compiled.first.end()) << "byte " << one - compiled.first.begin() << " is " << int{*one} << ", but "
                                           << int{*other} << " when interpreted";
  EXPECT_EQ(compiled.second, interpreted.second);
}

std::vector<std::string> Shader::run(const std::vector<kernel::Descriptor>& arguments, kernel::Grid grid) const {
  constexpr std::chrono::minutes kPatience(5);  // A sanitized interpreter on a busy machine is slow, and not wrong.
  const bool has_valid_arguments = kernel_->dispatch({{{0, 0, 0}}, arguments}).error.empty();
  if (has_valid_arguments) compare_tiers({grid, arguments, 1, kPatience});
  kernel::cpu::DispatchResult result = kernel_->dispatch({grid, arguments, 0, kPatience});
  if (result.status != kernel::cpu::DispatchResult::Status::Finished) throw std::runtime_error(result.error);
  return std::move(result.printed);
}

}  // namespace sheen::testing
