// A short slice of the hunt for miscompiles, and tests of the hunter. docs/reliability.md explains it.
#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/generate/programs/reduce.h"
#include "tests/generate/routes/routes.h"

namespace sheen::generate {
namespace {

constexpr uint32_t kSliceSeeds = 30;

// SHEEN_TEST_DXC may name Microsoft's libdxcompiler.so.
TEST(generate, routes_agree) {
  const char* dxc = std::getenv("SHEEN_TEST_DXC");
  Progress progress;
  Checker checker(dxc != nullptr ? dxc : "", progress);
  for (uint32_t seed = 0; seed < kSliceSeeds; ++seed) {
    const std::optional<Finding> finding = checker.check(make_program(seed), checker.routes_for(seed));
    if (finding && finding->blame == Blame::Open)
      ADD_FAILURE() << "sheen_generate reduce " << seed << '\n' << finding->report;
  }
}

// A change to the generator changes this, and means that the figures in docs/reliability.md must be measured again.
TEST(generate, programs_are_the_same_with_any_host_compiler) {
  uint64_t digest = 0;
  const auto add = [&](const auto& bytes) {
    for (const auto byte : bytes) digest = Random(digest + static_cast<uint8_t>(byte)).bits();
  };
  for (uint32_t seed = 0; seed < 100; ++seed) {
    const Program program = make_program(seed);
    add(program.source());
    for (const Buffer& buffer : program.buffers) add(buffer.bytes);
  }
  EXPECT_EQ(digest, 11069459476545009289U);
}

// The planted fault is one that only SPIR-V has: it sees each value with the lowest bit changed.
TEST(generate, a_miscompile_is_found_and_reduced) {
  Program program = make_program(1);
  const size_t size = program.source().size();
  program.code.parts[0].text += "#ifdef __spirv__\n#define see(value) see((value) ^ 1)\n#endif\n";
  Progress progress;
  Checker checker("", progress);
  const std::optional<Finding> finding = checker.check(program, checker.routes_for(1));
  ASSERT_TRUE(finding);
  EXPECT_EQ(finding->route->target, Target::Spirv);

  const Program reduced = reduce(program, [&](const Program& it) { return checker.reproduces(it, *finding); });
  EXPECT_TRUE(checker.reproduces(reduced, *finding));
  EXPECT_LT(reduced.source().size(), size / 4) << reduced.source();
}

}  // namespace
}  // namespace sheen::generate
