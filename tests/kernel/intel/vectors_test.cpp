// What we write for the vector compiler, with a model of its intrinsics, does on OpenCL what the kernel does on the
// CPU.
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "base/format.h"
#include "run/opencl/runtime.h"
#include "tests/kernel/intel/intrinsic_model.h"
#include "tests/kernel/shader.h"

namespace sheen::testing {
namespace {

constexpr uint32_t kThreads = 40;  // The last packet is half empty.
constexpr uint32_t kMessageResults = 20;

constexpr std::string_view kVectorKernel = R"(
RWByteAddressBuffer bytes;
RWStructuredBuffer<uint> words;
RWStructuredBuffer<float> reals;
groupshared uint16_t shorts[50];
groupshared uint64_t longs[50];
groupshared int counters[8];
static const uint kPrimes[] = {2, 3, 5, 7, 11};

[numthreads(40, 1, 1)] void main(uint t : SV_GroupIndex) {
  const uint far = t * 7 % 43;
  const uint64_t wide = bytes.Load<uint64_t>(12 * far);
  const uint16_t narrow = bytes.Load<uint16_t>(2 * far);
  uint own[30];
  own[far] = t + 1;
  shorts[far] = narrow;
  longs[t] = wide >> t;
  if (t == 19) longs[49] = bytes.Load<uint64_t>(4) + bytes.Load<uint16_t>(6);
  InterlockedMin(counters[t % 3], 5 - (int)t);
  InterlockedAdd(counters[3], t);
  InterlockedAdd(longs[40 + t % 2], wide);
  InterlockedCompareStore(longs[42], t % 2, 7ull << 32);
  InterlockedCompareStore(counters[4 + t % 2], t % 2, 9);
  AllMemoryBarrierWithGroupSync();
  if (t % 3 != 0) bytes.Store<uint16_t>(600 + 2 * far, shorts[t]);
  bytes.Store<uint64_t>(704 + 12 * t, longs[far] + longs[49]);
  bytes.InterlockedMax64(1200 + 8 * (t % 2), wide);
  bytes.InterlockedCompareStore(1216 + 4 * t, bytes.Load(1216 + 4 * t) + t % 2, t);
  const uint results[20] = {narrow, wide, wide >> 32, own[far], own[t], kPrimes[far], counters[t % 8], countbits(wide),
      firstbitlow(wide << t), firstbithigh(wide >> t), firstbithigh(narrow), firstbithigh(far), firstbitlow(narrow),
      WaveReadLaneAt(t * t, far % 8), WaveReadLaneAt(wide, far % 8) >> 32, WaveReadLaneAt(t % 3 == 0, far % 8),
      WaveActiveAnyTrue(t == 3), WaveActiveAllTrue(t != 3), WavePrefixSum(t), bytes.Load(2000 + 4 * far)};
  [unroll] for (uint i = 0; i < 20; ++i) words[t * 20 + i] = results[i];
  const float x = (t - 19.5) * (t % 2 == 0 ? 0.007 : 0.9);
  const float maths[] = {sinh(x), cosh(x), tanh(x), x % 0.7, 40 % x, atan(x), floor(x), round(x)};
  [unroll] for (uint k = 0; k < 8; ++k) reals[t * 8 + k] = maths[k];
})";

struct Buffers {
  Words bytes = table(512, [](uint32_t i) { return (i + 1) * 2654435761U; });
  Words words = Words(size_t{kThreads} * kMessageResults);
  Floats reals = Floats(size_t{kThreads} * 8);

  std::vector<kernel::Descriptor> views() { return {view(bytes), view(words), view(reals)}; }
};

Buffers run_on(run::opencl::Runtime& device) {
  MemoryFiles files;
  files.add("kernel.hlsl", std::string(kVectorKernel));
  IntrinsicModel model;
  const std::string_view arguments[] = {"--target",   "intel", "--simd", "16", "-T", "cs_6_6", "-enable-16bit-types",
                                        "kernel.hlsl"};
  const CompileResult result = driver::compile(arguments, files, model);
  if (!result.succeeded) throw std::runtime_error(result.diagnostics);
  device.build(model.words, "main", "");

  Buffers buffers;
  const std::vector<kernel::Descriptor> own = buffers.views();
  std::vector<kernel::Descriptor> copies = own;
  for (kernel::Descriptor& copy : copies) copy.data = device.upload(copy.data, copy.size);
  device.launch(device.upload(copies.data(), std::span(copies).size_bytes()), {1, 1, 1}, 3, std::chrono::minutes(5));
  for (size_t i = 0; i < own.size(); ++i) device.copy(own[i].data, copies[i].data, own[i].size);
  return buffers;
}

std::string first_difference(const Buffers& found) {
  Buffers expected;
  Shader(kVectorKernel, {"--wave-size", "16"}).run(expected.views());
  for (size_t i = 0; i < found.words.size(); ++i) {
    if (found.words[i] != expected.words[i])
      return format("words[{}] is {}, not {}", i, found.words[i], expected.words[i]);
  }
  for (size_t i = 0; i < found.reals.size(); ++i) {
    const bool is_near = std::abs(found.reals[i] - expected.reals[i]) <= 3e-6 * std::abs(expected.reals[i]);
    if (!is_near) return format("reals[{}] is {}, not {}", i, found.reals[i], expected.reals[i]);
  }
  return found.bytes == expected.bytes ? "" : "the bytes differ";
}

constexpr int kNoDevice = 77;

[[noreturn]] void compare_with_cpu() {
  Diagnostics diagnostics;
  std::string fault;
  try {
    run::opencl::Runtime device(diagnostics);
    fault = first_difference(run_on(device));
  } catch (const CompileAborted&) {
    fault = diagnostics.render({});
  }
  std::fputs(fault.c_str(), stderr);
  const bool may_skip = mentions(fault, "there is no OpenCL device") && std::getenv("SHEEN_TEST_OPENCL") == nullptr;
  std::_Exit(fault.empty() ? 0 : may_skip ? kNoDevice : 1);
}

// In a process of its own, since a runtime brings threads, signal handlers and leaks.
TEST(IntelVectors, GiveWhatTheCpuDoes) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  bool has_no_device = false;
  const auto is_content = [&](int status) {
    has_no_device = ::testing::ExitedWithCode(kNoDevice)(status);
    return status == 0 || has_no_device;
  };
  EXPECT_EXIT(compare_with_cpu(), is_content, "");
  if (has_no_device) GTEST_SKIP() << "there is no OpenCL device";
}

}  // namespace
}  // namespace sheen::testing
