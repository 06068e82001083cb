// However its exits are lowered, a program's SPIR-V is valid and prints what its IR does.
#include <gtest/gtest.h>

#include <cstdlib>

#include "driver/pipeline.h"
#include "ir/text.h"
#include "machine.h"
#include "spirv/write.h"
#include "tests/harness/describe.h"
#include "tests/passes/interpreter.h"
#include "tests/passes/random_program.h"

namespace sheen::testing {
namespace {

constexpr uint32_t kInputSets = 4;

// Every other program gets only the passes that the back end needs, and so keeps all its odd regions.
void prepare(ir::Module& module, uint32_t seed, Diagnostics& diagnostics) {
  const driver::PipelineOptions options{.target = driver::Target::Spirv, .is_optimizing = true};
  if (seed % 2 == 0) {
    driver::optimize(module, options, diagnostics);
    return;
  }
  driver::run_listed_passes("inline_calls,localize_globals,promote_variables,split_aggregates", module, options,
                            diagnostics);
  ASSERT_FALSE(diagnostics.has_errors());
}

// SHEEN_RANDOM_PROGRAMS asks for a longer search.
TEST(spirv, keeps_behaviour) {
  const char* asked = std::getenv("SHEEN_RANDOM_PROGRAMS");
  const auto count = static_cast<uint32_t>(asked != nullptr ? std::stoul(asked) : 200);
  for (uint32_t seed = 0; seed < count; ++seed) {
    ir::Module module;
    make_random_program(module, seed);
    std::vector<std::string> expected;
    for (uint32_t inputs = 0; inputs < kInputSets; ++inputs) expected.push_back(interpret(module, inputs));

    Diagnostics diagnostics;
    prepare(module, seed, diagnostics);
    module.entry_points[0].settings.threads = {1, 1, 1};
    // Not for Vulkan, whose compute shaders have no such input.
    const std::vector<uint32_t> words =
        spirv::write(module, {.environment = spirv::Environment::Universal15}, diagnostics);
    ASSERT_FALSE(diagnostics.has_errors()) << "program " << seed << ": " << diagnostics.list()[0].message;

    const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t));
    const std::string listing = test::describe_spirv(bytes, "-fspv-target-env=universal1.5");
    for (uint32_t inputs = 0; inputs < kInputSets && !HasFailure(); ++inputs)
      EXPECT_EQ(run_spirv(words, inputs), expected[inputs]);
    ASSERT_FALSE(HasFailure()) << "program " << seed << ":\n" << ir::print(module) << listing;
  }
}

}  // namespace
}  // namespace sheen::testing
