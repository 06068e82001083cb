// What is written and read again is unchanged, over generated programs.
#include <gtest/gtest.h>

#include "dxil/bitcode/writer.h"
#include "dxil/read/container.h"
#include "dxil/read/program.h"
#include "ir/text.h"
#include "sheen/compile.h"
#include "tests/generate/programs/program.h"
#include "tests/harness/bitcode_listing.h"

namespace sheen::generate {
namespace {

constexpr uint32_t kFirstRoundTrip = 1000;
constexpr uint32_t kRoundTrips = 24;

// The options take turns, by the seed.
CompileResult build(uint32_t seed, std::vector<std::string_view> options) {
  const Program program = make_program(seed);
  options.insert(options.end(), program.options.begin(), program.options.end());
  options.emplace_back(seed % 2 == 0 ? "-O3" : "-Od");
  if (seed % 3 == 0) options.insert(options.end(), {"-Zi", "-Qembed_debug"});
  MemoryFiles none;
  CompileResult result = compile_source(program.source(), options, none);
  EXPECT_TRUE(result.succeeded) << "seed " << seed << ": " << result.diagnostics;
  return result;
}

std::string rewritten(std::string_view bitcode) {
  Diagnostics diagnostics;
  const std::vector<uint32_t> words = dxil::bitcode::write(dxil::read_program({bitcode, diagnostics}).module);
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

// By a reader of the tests' own, which knows no debug information.
std::string listing_of(std::string_view bitcode) {
  test::BitcodeListing listing = test::list_bitcode(bitcode);
  for (const auto& [name, tree] : listing.named_metadata) listing.code += name + tree.text;
  return listing.code;
}

TEST(round_trip, text_between_passes_changes_no_byte) {
  for (uint32_t seed = kFirstRoundTrip; seed < kFirstRoundTrip + kRoundTrips; ++seed) {
    std::vector<std::string_view> options;
    if (seed % 4 < 2) options = {"-spirv", "-fspv-target-env=vulkan1.2"};
    const std::string plain = build(seed, options).object;
    options.emplace_back("--reparse-ir");
    EXPECT_TRUE(build(seed, options).object == plain) << "seed " << seed;
  }
}

TEST(round_trip, text_prints_as_it_was_read) {
  for (uint32_t seed = kFirstRoundTrip; seed < kFirstRoundTrip + kRoundTrips; ++seed) {
    const std::string text = build(seed, {seed % 4 < 2 ? "--emit-ir" : "--emit-ir=final"}).text;
    ir::Module module;
    Diagnostics diagnostics;
    ASSERT_TRUE(ir::parse(text, {}, module, diagnostics)) << "seed " << seed;
    ASSERT_NE(module.functions.size(), 0U);
    EXPECT_EQ(ir::print(module), text) << "seed " << seed;
  }
}

TEST(round_trip, bitcode_is_written_as_it_was_read) {
  for (uint32_t seed = kFirstRoundTrip; seed < kFirstRoundTrip + kRoundTrips; ++seed) {
    const std::string bytes = build(seed, {}).object;
    Diagnostics diagnostics;
    const dxil::Container container(bytes, diagnostics);
    for (const std::string_view code : {"DXIL", "STAT", "ILDB"}) {
      const std::optional<dxil::Input> part = container.find(code);
      ASSERT_EQ(part.has_value(), code != "ILDB" || seed % 3 == 0);
      if (!part) continue;
      const std::string_view first = dxil::bitcode_of(*part).bytes();
      const std::string second = rewritten(first);
      // The reader adds the types of pointers to functions, so only then do the bytes stay the same.
      EXPECT_TRUE(rewritten(second) == second) << code << " of seed " << seed;
      if (code != "ILDB") {
        EXPECT_EQ(listing_of(second), listing_of(first)) << code << " of seed " << seed;
      }
    }
  }
}

}  // namespace
}  // namespace sheen::generate
