// A short slice of the hunt for miscompiles, and tests of the hunter. docs/reliability.md explains it.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "os/process.h"
#include "tests/generate/programs/reduce.h"
#include "tests/generate/routes/executors.h"
#include "tests/harness/scratch_folder.h"

namespace sheen::generate {
namespace {

// In a process of its own, since lavapipe leaks memory.
os::Exit hunt(const test::ScratchFolder& folder, std::vector<std::string> words) {
  if (const char* dxc = std::getenv("SHEEN_TEST_DXC")) words.insert(words.begin(), {"--dxc", dxc});
  words.insert(words.begin(), std::filesystem::path(SHEEN_PROGRAM).replace_filename("sheen_generate"));
  return os::run({.words = words, .directory = folder.path(""), .log = folder.path("log")});
}

// Wherever the macro is defined, it sees each value with the lowest bit changed.
Program with_planted_fault(const std::string& macro) {
  Program program = make_program(1);
  program.code.parts[0].text += "#ifdef " + macro + "\n#define see(value) see((value) ^ 1)\n#endif\n";
  return program;
}

TEST(generate, routes_agree) {
  const test::ScratchFolder folder;
  std::vector<std::string> words{"check", "0", "30"};
  // Debian 12's lavapipe runs one program in ten wrongly.
  if (std::getenv("SHEEN_TEST_ALL_OF_VULKAN") == nullptr) words.insert(words.begin(), {"--without", "spirv"});
  EXPECT_TRUE(hunt(folder, words).succeeded()) << folder.read("log");
  EXPECT_NE(folder.read("log").find("before 30: agree: 30;"), std::string::npos);
}

TEST(generate, a_wrong_route_is_named) {
  const test::ScratchFolder folder;
  EXPECT_EQ(hunt(folder, {"replay", "1", folder.write("planted", with_planted_fault("__spirv__").source())}).status, 1);
  const std::string log = folder.read("log");
  EXPECT_TRUE(log.find("spirv-Od: byte 0 of results") != std::string::npos && log.find("dxil") == std::string::npos)
      << log;
}

TEST(generate, a_wrong_program_is_reduced) {
  const auto differs = [](const Program& program) {
    std::vector<std::string_view> options(program.options.begin(), program.options.end());
    options.insert(options.end(), {"--jit", "never"});
    Buffers right = program.buffers;
    Buffers wrong = program.buffers;
    try {
      run_kernel("program.hlsl", program.source(), options, 0, right);
      options.emplace_back("-DPLANTED");
      run_kernel("program.hlsl", program.source(), options, 0, wrong);
    } catch (const Fault&) {
      return false;
    }
    return !std::ranges::equal(right, wrong, {}, &Buffer::bytes, &Buffer::bytes);
  };
  const Program program = with_planted_fault("PLANTED");
  const Program reduced = reduce(program, differs);
  EXPECT_TRUE(differs(reduced));
  EXPECT_LT(reduced.source().size(), program.source().size() / 4) << reduced.source();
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
  EXPECT_EQ(digest, 8570576246830204224U);
}

}  // namespace
}  // namespace sheen::generate
