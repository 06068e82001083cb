// No pass may change what a program prints.
#include <gtest/gtest.h>

#include <cstdlib>
#include <stdexcept>

#include "driver/pipeline.h"
#include "interpreter.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "random_program.h"

namespace sheen::testing {
namespace {

constexpr uint32_t kInputSets = 3;

class BehaviourChecker : public driver::PassObserver {
 public:
  explicit BehaviourChecker(ir::Module& module) : module_(module), expected_(behaviour()) {}

  void after_pass(std::string_view name, ir::Module& /*module*/) override {
    if (const std::string found = behaviour(); found != expected_) {
      throw std::runtime_error(format("after {}: {}\nexpected: {}\n{}", name, found, expected_, ir::print(module_)));
    }
  }

 private:
  std::string behaviour() {
    if (std::string fault = ir::verify(module_); !fault.empty())
      throw std::runtime_error(fault + '\n' + ir::print(module_));
    std::string printed;
    for (uint32_t seed = 0; seed < kInputSets; ++seed) printed += interpret(module_, seed) + '\n';
    return printed;
  }

  ir::Module& module_;
  std::string expected_;
};

// SHEEN_RANDOM_PROGRAMS asks for a longer search.
TEST(passes, keep_behaviour) {
  const char* asked = std::getenv("SHEEN_RANDOM_PROGRAMS");
  const auto count = static_cast<uint32_t>(asked != nullptr ? std::stoul(asked) : 200);
  for (uint32_t seed = 0; seed < count; ++seed) {
    ir::Module module;
    make_random_program(module, seed);
    Diagnostics diagnostics;
    try {
      BehaviourChecker checker(module);
      const driver::Target target = seed % 3 == 0 ? driver::Target::Spirv : driver::Target::Dxil;
      driver::optimize(module, {.target = target, .is_optimizing = seed % 7 != 0, .observer = &checker}, diagnostics);
    } catch (const std::exception& fault) {
      FAIL() << "program " << seed << ": " << fault.what();
    }
    ASSERT_FALSE(diagnostics.has_errors()) << "program " << seed << ": " << diagnostics.list()[0].message;
  }
}

}  // namespace
}  // namespace sheen::testing
