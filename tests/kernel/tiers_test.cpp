// Every other test of a kernel also compares the interpreter with machine code: see shader.h.
#include <algorithm>

#include "shader.h"

namespace sheen::testing {
namespace {

// Too long to be compiled at once. Each thread adds one to its word.
constexpr std::string_view kLongKernel = R"(
  RWStructuredBuffer<uint> words;
  [numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID) {
    uint hash = id;
    [loop] for (uint turn = 0; turn < words[0]; ++turn) {
      [unroll] for (uint i = 0; i < 300; ++i) hash = (hash ^ hash >> 7) * 747796405;
    }
    words[id + 1] += hash == 0 && id != 0 ? 2 : 1;
  })";

TEST(tiers, compile_a_short_kernel_at_once) {
  EXPECT_TRUE(Shader("[numthreads(1, 1, 1)] void main() {}", {"--jit", "auto"}).kernel().is_compiled());
}

TEST(tiers, change_over_in_a_dispatch_and_run_each_group_once) {
  const Shader shader(kLongKernel, {"--jit", "auto"});
  EXPECT_FALSE(shader.kernel().is_compiled());
  constexpr uint32_t kGroups = 4000;
  Words words(1 + 64 * kGroups);
  words[0] = 20;
  const kernel::Descriptor arguments[] = {view(words)};
  EXPECT_EQ(shader.kernel().dispatch({{{kGroups, 1, 1}}, arguments, 2, std::chrono::minutes(5)}).error, "");
  EXPECT_TRUE(shader.kernel().is_compiled());
  EXPECT_EQ(std::ranges::count(words, 1), 64 * kGroups);
}

TEST(tiers, start_a_slow_group_again_as_machine_code) {
  const Shader shader(kLongKernel, {"--jit", "auto"});
  Words words(1 + 64);
  words[0] = 50'000;
  const kernel::Descriptor arguments[] = {view(words)};
  EXPECT_EQ(shader.kernel().dispatch({{}, arguments, 1, std::chrono::minutes(5)}).error, "");
  EXPECT_TRUE(shader.kernel().is_compiled());
  EXPECT_EQ(std::ranges::count(words, 1), 64);
}

TEST(tiers, stop_an_interpreted_kernel_that_never_ends) {
  const Shader shader(kLongKernel, {"--jit", "never"});
  Words words{UINT32_MAX};
  const kernel::Descriptor arguments[] = {view(words)};
  EXPECT_EQ(shader.kernel().dispatch({{}, arguments, 1, std::chrono::milliseconds(10)}).status,
            kernel::cpu::DispatchResult::Status::TimedOut);
}

TEST(tiers, start_each_group_with_zeros) {
  const Shader shader(R"(
    RWStructuredBuffer<uint> words;
    groupshared uint shared_words[4];
    [numthreads(4, 1, 1)] void main(uint id : SV_DispatchThreadID) {
      uint own[16];
      own[id % 16] = 5;
      words[id] = shared_words[id % 4] + own[(id + 12) % 16];
      shared_words[id % 4] = 7;
    })");
  expect_items(shader.results(16, {{4, 1, 1}}), Words(16, 0));
}

TEST(raw_buffers, neither_wrap_round_nor_misalign) {
  const Shader shader(R"(
    RWByteAddressBuffer bytes;
    [numthreads(4, 1, 1)] void main(uint id : SV_DispatchThreadID) {
      bytes.Store4(0xfffffff8, uint4(1, 2, 3, 4));
      bytes.Store4(0xfffffff8 - 64 * id * id, uint4(1, 2, 3, 4));
      bytes.Store(4 * id + 10, id + 1);
    })");
  expect_items(shader.results(7), Words{0, 0, 1, 2, 3, 4, 0});
}

}  // namespace
}  // namespace sheen::testing
