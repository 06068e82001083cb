#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "base/format.h"
#include "shader.h"

namespace sheen::testing {
namespace {

// The value of `expression` for each `x`, which must be the same in one thread as in a packet's lanes.
template <class Out, class In>
std::vector<Out> apply(std::string_view in, std::string_view out, std::string_view expression, std::vector<In> inputs,
                       const std::vector<std::string_view>& options = {}) {
  std::array<std::vector<Out>, 2> results;
  for (const uint32_t threads : {1, 64}) {
    const Shader shader(format(R"(
      StructuredBuffer<{0}> inputs;
      RWStructuredBuffer<{1}> results;
      [numthreads({3}, 1, 1)] void main(uint i : SV_DispatchThreadID) {{ {0} x = inputs[i]; results[i] = {2}; }})",
                               in, out, expression, threads),
                        options);
    std::vector<Out>& found = results[threads / 64];
    found.resize(inputs.size());
    shader.run({view(inputs), view(found)}, {{static_cast<uint32_t>(inputs.size()), 1, 1}});
  }
  if constexpr (std::is_integral_v<Out>) {
    EXPECT_EQ(results[0], results[1]) << expression;
  }
  return results[1];
}

TEST(kernel, divides_without_trapping) {
  using Pairs = std::vector<std::array<int32_t, 2>>;
  const Pairs pairs{{7, 0}, {INT32_MIN, -1}, {-7, 2}, {INT32_MAX, 3}};
  expect_items(apply<int32_t>("int2", "int", "x.x / x.y", pairs), {-1, INT32_MIN, -3, 715827882});
  expect_items(apply<int32_t>("int2", "int", "x.x % x.y", pairs), {-1, 0, -1, 1});
  expect_items(apply<uint32_t>("uint2", "uint", "x.x / x.y", pairs), {UINT32_MAX, 0, 2147483644, 715827882});
  expect_items(apply<int64_t>("int2", "int64_t", "((int64_t)x.x << 32) / x.y", pairs),
               {-1, INT64_MIN, -15032385536, 3074457344186602837});
}

TEST(kernel, saturates_conversions) {
  const Floats inputs{NAN, -1.5F, 3e9F, -3e9F, INFINITY};
  expect_items(apply<int32_t>("float", "int", "(int)x", inputs), {0, -1, INT32_MAX, INT32_MIN, INT32_MAX});
  expect_items(apply<uint32_t>("float", "uint", "(uint)x", inputs), {0, 0, 3'000'000'000, 0, UINT32_MAX});
  expect_items(apply<int16_t>("float", "int16_t", "(int16_t)(half)x", inputs),
               {0, -1, INT16_MAX, INT16_MIN, INT16_MAX});
  expect_items(apply<float>("float", "float", "saturate(x)", inputs), {0, 0, 1, 0, 1});
}

TEST(kernel, finds_bits) {
  const std::vector<int32_t> inputs{0, -1, 12, -16};
  expect_items(apply<int32_t>("int", "int", "firstbithigh(x)", inputs), {-1, -1, 3, 3});
  expect_items(apply<int32_t>("int", "int", "firstbitlow((uint64_t)x << 32)", inputs), {-1, 32, 34, 36});
  expect_items(apply<int32_t>("int", "int", "1 << x", inputs), {1, INT32_MIN, 4096, 65536});
}

TEST(kernel, flushes_only_the_denormals_of_floats) {
  const Words inputs{1, 0x80000001, 0x00800000};
  const Words flushed{0, 0x80000000, 0x01000000};
  expect_items(apply<uint32_t>("float", "uint", "asuint(x * 2)", inputs), flushed);
  expect_items(apply<uint32_t>("float", "uint", "asuint(x * 2) + (uint)(double(x) * 2)", inputs), flushed);
  expect_items(apply<uint32_t>("float", "uint", "asuint(x * 2)", inputs, {"-denorm", "preserve"}),
               {2, 0x80000002, 0x01000000});
  expect_items(apply<uint64_t>("double", "double", "x * 2", std::vector<uint64_t>{1}), {2});
  expect_items(apply<uint16_t>("half", "half", "x * 2", std::vector<uint16_t>{1}), {2});
}

TEST(kernel, computes_maths_at_the_edges) {
  const auto bits = [](std::string_view expression, Floats inputs) {
    return apply<uint32_t>("float", "uint", format("isnan({0}) ? 7 : asuint({0})", expression), std::move(inputs));
  };
  constexpr uint32_t kNan = 7;
  constexpr uint32_t kOne = 0x3f800000;
  constexpr uint32_t kInfinity = 0x7f800000;
  constexpr uint32_t kMinus = 0x80000000;
  expect_items(bits("exp2(x)", {0, 3, 128, -200, -INFINITY, NAN}), {kOne, 0x41000000, kInfinity, 0, 0, kNan});
  expect_items(bits("log2(x)", {1, 2, 0, -1, INFINITY, NAN}), {0, kOne, kMinus | kInfinity, kNan, kInfinity, kNan});
  expect_items(bits("sin(x)", {0, -0.0F, INFINITY}), {0, kMinus, kNan});
  expect_items(bits("cos(x)", {0, NAN}), {kOne, kNan});
  expect_items(bits("float(abs(sin(x)) <= 1)", {1e10F, -3e38F}), {kOne, kOne});
}

// The bounds are Direct3D's, or tighter.
TEST(kernel, computes_maths_within_tolerance) {
  struct Case {
    std::string_view name;
    double (*exact)(double);
    double low;
    double high;
  };
  constexpr double kTurns = 100 * std::numbers::pi;
  const Case cases[] = {{"sin", std::sin, -kTurns, kTurns}, {"cos", std::cos, -kTurns, kTurns},
                        {"exp2", std::exp2, -126, 127},     {"log2", std::log2, 1e-3, 4},
                        {"asin", std::asin, -1, 1},         {"tanh", std::tanh, -20, 20}};
  for (const Case& tested : cases) {
    const Floats inputs =
        table<float>(1001, [&](uint32_t i) { return std::lerp(tested.low, tested.high, i / 1000.0); });
    const Floats results = apply<float>("float", "float", format("{}(x)", tested.name), inputs);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const double exact = tested.exact(inputs[i]);
      const double scale = tested.name == "exp2" ? exact : std::max(std::fabs(exact), 1.0);
      ASSERT_NEAR(results[i], exact, scale * 0x1p-21) << tested.name << "(" << inputs[i] << ")";
    }
  }
}

#ifdef __x86_64__
TEST(kernel, runs_on_older_instruction_sets) {
  for (const std::string_view isa : {"sse4", "avx2"}) {
    if (isa == "avx2" && !__builtin_cpu_supports("avx2")) continue;
    expect_items(
        apply<uint32_t>("float", "uint", "round(exp2(x)) + f32tof16(inputs[x])", Floats{1, 2, 0}, {"--isa", isa}),
        {0x4002, 4, 0x3c01});
  }
}
#endif

}  // namespace
}  // namespace sheen::testing
