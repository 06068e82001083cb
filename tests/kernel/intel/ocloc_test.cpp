// These only compile: nothing here runs on an Intel GPU.
#include "kernel/intel/ocloc.h"

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <regex>
#include <spirv-tools/libspirv.hpp>

#include "kernel/intel/zebin.h"
#include "sheen/compile.h"
#include "sheen/reflect.h"
#include "tests/harness/scratch_folder.h"

namespace sheen::test {
namespace {

using kernel::intel::Zebin;

constexpr std::string_view kEmptyKernel = "[numthreads(1, 1, 1)] void main() {}";

CompileResult build(std::string_view source, std::vector<std::string_view> arguments,
                    std::string_view profile = "cs_6_6") {
  MemoryFiles none;
  arguments.insert(arguments.end(), {"--target", "intel", "-T", profile, "-enable-16bit-types", "-Fc", "a.asm"});
  return compile_source(source, arguments, none);
}

::testing::AssertionResult has(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text.substr(0, 2000);
}

class Ocloc : public ::testing::Test {
 protected:
  void SetUp() override {
    static const CompileResult kFirst = build(kEmptyKernel, {"--device", "dg2"});
    if (has(kFirst.diagnostics, "on the PATH") && std::getenv("SHEEN_TEST_OCLOC") == nullptr)
      GTEST_SKIP() << kFirst.diagnostics;
  }

  void compile(std::string_view source, const std::vector<std::string_view>& arguments,
               std::string_view profile = "cs_6_6") {
    const CompileResult result = build(source, arguments, profile);
    ASSERT_TRUE(result.succeeded) << result.diagnostics;
    binary_ = result.object;
    assembly_ = result.find(FileRole::Listing)->bytes;
    info_ = std::regex_replace(std::string(Zebin(binary_).section(".ze_info")), std::regex("\\s+"), " ");
  }

  // Whether one line has a message that a flag register masks.
  bool has_masked(std::string_view message) const {
    for (size_t at = assembly_.find(message); at != std::string::npos; at = assembly_.find(message, at + 1)) {
      if (assembly_.compare(assembly_.rfind('\n', at), 3, "\n(f") == 0) return true;
    }
    return false;
  }

  static std::string refusal(std::string_view spirv) {
    Diagnostics diagnostics;
    EXPECT_THROW(kernel::intel::run_ocloc({.spirv = spirv, .device = "dg2", .kernel = "main"}, diagnostics),
                 CompileAborted);
    return diagnostics.render({});
  }

  std::string binary_;
  std::string assembly_;
  std::string info_;  // With single spaces.
};

constexpr std::string_view kBusyKernel = R"(
RWStructuredBuffer<float> data;
RWStructuredBuffer<uint> counts;
RWStructuredBuffer<half> halves;
groupshared float tile[500];
static const float kWeights[] = {2, 3, 5, 7, 11};
[numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) {
  float own[400];
  own[counts[i]] = tile[i] = data[counts[i]];
  GroupMemoryBarrierWithGroupSync();
  if (tile[counts[i]] > 0) InterlockedAdd(counts[i * i], 1);
  const float x = own[counts[i + 1]] * kWeights[i];
  halves[counts[i]] = (half)(sqrt(x) + tanh(x) + atan(x) + x % data[0] + firstbithigh(counts[i]));
  data[counts[i]] = WaveActiveSum(x) + WaveReadLaneAt(x, i + 1);
  if (x == 7) printf("%u", i);
})";

TEST_F(Ocloc, BuildsThreadsForEachDevice) {
  for (const auto& [device, platform] : {std::pair{"tgllp", "TGLLP"}, {"dg2", "DG2"}, {"pvc", "PVC"}}) {
    ASSERT_NO_FATAL_FAILURE(compile(kBusyKernel, {"--device", device, "--wave-size", "16"}));
    EXPECT_FALSE(Zebin(binary_).code_of("main").empty());
    EXPECT_TRUE(has(assembly_, format("//.kernel main\n//.platform {}", platform)));
    EXPECT_TRUE(has(info_, "simd_size: 16 "));
    EXPECT_EQ(reflect(binary_).module.resources.size(), 3U);
  }
}

TEST_F(Ocloc, BuildsVectorsWithMaskedMessages) {
  for (const auto& [device, lanes] : {std::pair{"tgllp", 8}, {"dg2", 16}, {"pvc", 32}}) {
    ASSERT_NO_FATAL_FAILURE(compile(kBusyKernel, {"--device", device, "--simd", std::to_string(lanes)}));
    EXPECT_TRUE(has(info_, "simd_size: 1 slm_size: 2048 "));
    for (const std::string_view message :
         {"a64 dword gathering read", "a64 dword scattering write", "a64 byte scattering write 16b",
          "byte gathering read 32b", "a64 atomic int32 integer add"})
      EXPECT_TRUE(has_masked(message)) << device << ": " << message;
    EXPECT_EQ(reflect(binary_).module.entry_points.at(0).work_items, 64U / lanes);
    EXPECT_TRUE(has(assembly_, "signal barrier"));
    EXPECT_TRUE(has(assembly_, lanes == 8 ? "SLM fence" : "fence.slm"));
    std::smatch stack;
    ASSERT_TRUE(std::regex_search(info_, stack, std::regex("private_space size: (\\d+)")));
    EXPECT_GT(std::stoi(stack[1]), 400 * 4 * lanes);
  }
}

TEST_F(Ocloc, NarrowsWavesWhereCallsNeedThat) {
  ASSERT_NO_FATAL_FAILURE(compile(R"(
RWStructuredBuffer<float> data;
[noinline] float twice(float x) { return 2 * x; }
[numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex) { data[i] = WaveActiveSum(twice(data[i])); })",
                                  {"--device", "dg2"}));
  EXPECT_TRUE(has(info_, "simd_size: 16 "));
  EXPECT_EQ(reflect(binary_).module.entry_points.at(0).wave_size, 16U);
}

TEST_F(Ocloc, HasItsOwnReasonShown) {
  MemoryFiles none;
  const std::string_view for_opencl[] = {"--target", "opencl", "-T", "cs_6_0"};
  const CompileResult doubles = compile_source(
      "RWStructuredBuffer<double> o; [numthreads(1, 1, 1)] void main() { o[0] *= o[1]; }", for_opencl, none);
  EXPECT_TRUE(has(refusal(doubles.object), "Double type is not supported"));
}

TEST_F(Ocloc, BuildsExports) {
  ASSERT_NO_FATAL_FAILURE(compile("export float twice(float x) { return 2 * x; }", {"--device", "dg2"}, "lib_6_6"));
  EXPECT_TRUE(Zebin(binary_).defines("twice"));
  EXPECT_TRUE(has(assembly_, "twice"));
}

TEST_F(Ocloc, TracesRaysInHardwareOnlyIfAsked) {
  constexpr std::string_view kSource = R"(
RaytracingAccelerationStructure scene;
RWStructuredBuffer<float3> data;
#define ALL(Which) (q.Which##InstanceIndex() + q.Which##InstanceID() + q.Which##InstanceContributionToHitGroupIndex() + \
  q.Which##GeometryIndex() + q.Which##PrimitiveIndex() + q.Which##ObjectRayOrigin() + q.Which##ObjectRayDirection() + \
  q.Which##ObjectToWorld4x3()[3] + q.Which##WorldToObject3x4()[1].yzw + q.Which##TriangleBarycentrics().y + q.Which##TriangleFrontFace())
[numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex) {
  const RayDesc ray = {data[i], 0, data[i + 32], 9};
  RayQuery<0> q, shadow;
  q.TraceRayInline(scene, 0, 1, ray);
  shadow.TraceRayInline(scene, RAY_FLAG_FORCE_OPAQUE, 2, ray);
  while (q.Proceed()) {
    data[i] += ALL(Candidate) + q.CandidateProceduralPrimitiveNonOpaque();
    if (q.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE) q.CommitNonOpaqueTriangleHit();
    else q.CommitProceduralPrimitiveHit(data[i].x);
  }
  shadow.Proceed();
  data[i] += ALL(Committed) + q.CommittedRayT() + WaveActiveSum(shadow.CommittedStatus());
})";
  ASSERT_NO_FATAL_FAILURE(compile(kSource, {"--device", "pvc", "--hardware-rays"}));
  EXPECT_TRUE(has(assembly_, "send.rta"));
  EXPECT_TRUE(has(info_, "has_rtcalls: true"));
  EXPECT_TRUE(has(info_, "simd_size: 16 "));
  EXPECT_EQ(reflect(binary_).module.entry_points.at(0).wave_size, 16U);

  ASSERT_NO_FATAL_FAILURE(compile(kSource, {"--device", "pvc"}));
  EXPECT_FALSE(has(assembly_, "send.rta"));
  EXPECT_FALSE(has(info_, "rt_global_buffer"));
}

// Two queries that the compiler cannot keep in registers, and nothing else in private memory.
TEST_F(Ocloc, TracesOneRayAfterAnother) {
  ASSERT_NO_FATAL_FAILURE(compile(R"(
RaytracingAccelerationStructure scene;
RWStructuredBuffer<float> data;
[numthreads(1, 1, 1)] void main() {
  [unroll] for (uint i = 0; i < 2; ++i) {
    const RayDesc ray = {i, 0, 0, 0, 0, 0, 1, 9};
    RayQuery<0> q;
    q.TraceRayInline(scene, 0, 1, ray);
    while (q.Proceed()) q.CommitProceduralPrimitiveHit(1);
    data[i] = q.CommittedRayT();
  }
})",
                                  {"--device", "pvc", "--hardware-rays"}));
  EXPECT_NE(assembly_.find("send.rta"), assembly_.rfind("send.rta"));
  // The code's last input is where the driver is told to put the ray units' address. The payload begins in r1.
  EXPECT_TRUE(has(info_, "rt_global_buffer offset: 64 size: 8 "));
  EXPECT_TRUE(has(assembly_, "| :uq      |      8 | r2       | general    |\n// +--"));
}

TEST_F(Ocloc, IsNotBelievedAboutUselessBinaries) {
  MemoryFiles none;
  const std::string_view for_vulkan[] = {"-spirv", "-T", "cs_6_0"};
  EXPECT_TRUE(has(refusal(compile_source(kEmptyKernel, for_vulkan, none).object),
                  "reported success but made no code for 'main'"));

  std::vector<uint32_t> words;
  ASSERT_TRUE(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_2)
                  .Assemble(R"(
      OpCapability Addresses  OpCapability Kernel  OpCapability Linkage  OpCapability VectorComputeINTEL
      OpExtension "SPV_INTEL_vector_compute"  OpMemoryModel Physical64 OpenCL  OpEntryPoint Kernel %main "main"
      OpDecorate %main VectorComputeFunctionINTEL  OpDecorate %missing LinkageAttributes "missing" Import
      %void = OpTypeVoid  %type = OpTypeFunction %void
      %missing = OpFunction %void None %type  OpFunctionEnd
      %main = OpFunction %void None %type  %start = OpLabel  %call = OpFunctionCall %void %missing  OpReturn  OpFunctionEnd)",
                            &words));
  EXPECT_TRUE(has(refusal({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)}),
                  "left 'missing' undefined"));
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs.
class FakeOcloc : public ::testing::Test, protected ScratchFolder {
 protected:
  void SetUp() override { setenv("PATH", path("").c_str(), 1); }
  void TearDown() override { setenv("PATH", old_path_.c_str(), 1); }

  std::string failure_of(std::string_view script) const {
    if (!script.empty())
      chmod(write("ocloc", format("#!/bin/sh\npwd >'{}'\n{}\n", path("place"), script)).c_str(), S_IRWXU);
    const CompileResult result = build(kEmptyKernel, {"--device", "dg2", "-Fo", "a.bin"});
    EXPECT_FALSE(result.succeeded);
    EXPECT_TRUE(result.files.empty());
    return result.diagnostics;
  }

 private:
  std::string old_path_ = std::getenv("PATH");
};
// NOLINTEND(concurrency-mt-unsafe)

TEST_F(FakeOcloc, EachWayOfFailingIsNamed) {
  EXPECT_TRUE(has(failure_of(""), "needs Intel's 'ocloc' on the PATH"));
  EXPECT_TRUE(has(failure_of("kill -FPE $$"), "ocloc, compiling for dg2, crashed with code 8"));
  EXPECT_TRUE(has(failure_of("echo too many registers; exit 3"), "it said: too many registers"));
  EXPECT_TRUE(has(failure_of("printf '\\177ELF' >zebin.bin"), "made no code for 'main'"));
  const std::string place = read("place");
  EXPECT_FALSE(std::filesystem::exists(place.substr(0, place.find('\n'))));
}

TEST_F(FakeOcloc, AStoppedCompileLeavesNeitherAProcessNorAFolder) {
  chmod(write("ocloc", format("#!/bin/sh\npwd >'{}'\necho $$ >'{}'\nkill $PPID\nexec /bin/sleep 60\n", path("place"),
                              path("process")))
            .c_str(),
        S_IRWXU);
  const int status = std::system(format("exec '{}' -T cs_6_6 --target intel --device dg2 '{}' -Fo '{}'", SHEEN_PROGRAM,
                                        write("a.hlsl", std::string(kEmptyKernel)), path("a.bin"))
                                     .c_str());
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
  EXPECT_NE(kill(std::stoi(read("process")), 0), 0);
  const std::string place = read("place");
  EXPECT_FALSE(std::filesystem::exists(place.substr(0, place.find('\n'))));
}

}  // namespace
}  // namespace sheen::test
