#include <algorithm>
#include <filesystem>

#include "tests/run/program.h"

namespace sheen::test {
namespace {

enum Status : uint8_t { kSame, kDifferent, kError, kInconclusive };

constexpr std::string_view kDeclarations = R"(
cbuffer Frame { float x, y, z; uint count; float4 rows[4]; };
RWStructuredBuffer<float> floats : register(u0);
RWStructuredBuffer<uint> words : register(u1);
Texture2D images[] : register(t0, space1);
SamplerState near;
groupshared uint cells[64];
)";

class Compare : public Program {
 protected:
  // `source` is built with X defined as `a`, and again with `b`.
  Exit builds(std::string_view profile, std::string_view source, std::string_view a, std::string_view b) const {
    write("a.hlsl", format("{}#define X {}\n{}", kDeclarations, a, source));
    write("b.hlsl", format("{}#define X {}\n{}", kDeclarations, b, source));
    return sheen(format("compare a.hlsl b.hlsl --seeds 64 --steps 100 -T {}_6_6", profile));
  }
  Exit compute(std::string_view a, std::string_view b) const {
    return builds("cs", "[numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) { X; }", a, b);
  }
  Exit pixel(std::string_view a, std::string_view b) const {
    return builds("ps", "float main(float2 uv : UV, uint i : I) : SV_Target { X; }", a, b);
  }

  static ::testing::AssertionResult says(const Exit& exit, Status status, std::string_view text = "") {
    return ends({exit.status, "", exit.output + exit.messages}, status, text);
  }
};

TEST_F(Compare, AllowsReassociationUnlessPrecise) {
  EXPECT_TRUE(says(compute("floats[i] = (x + 1000 * y) - 1000 * z", "floats[i] = x + 1000 * (y - z)"), kSame));
  EXPECT_TRUE(
      says(compute("precise float r = (x + y) + z; floats[i] = r", "precise float r = x + (y + z); floats[i] = r"),
           kDifferent));
  EXPECT_TRUE(says(compute("floats[i] = x * 0.3", "floats[i] = x * 0.3001"), kDifferent));
}

TEST_F(Compare, CrossesFarThresholds) {
  EXPECT_TRUE(
      says(compute("floats[i] = saturate(floats[i] - 1000)", "floats[i] = saturate(floats[i] - 1500)"), kDifferent));
  EXPECT_TRUE(says(compute("floats[i] = min(floats[i], 4000)", "floats[i] = min(floats[i], 6000)"), kDifferent));
  EXPECT_TRUE(says(compute("words[i] = floats[i] < -300", "words[i] = floats[i] < -450"), kDifferent));
}

TEST_F(Compare, TriesHugeIntegersTiesAndOtherLaunches) {
  constexpr std::pair<std::string_view, std::string_view> kPairs[] = {
      {"words[i] = (int)words[i] / 3", "words[i] /= 3"},
      {"words[i] = (int)words[i] >> 3", "words[i] >>= 3"},
      {"floats[i] = (int)words[i]", "floats[i] = words[i]"},
      {"words[i] += count", "words[i] = (words[i] + count) & 0xffff"},
      {"words[i] = floats[i] >= 0.5", "words[i] = floats[i] > 0.5"},
      {"words[i] = WaveGetLaneCount()", "words[i] = 32 + 0 * WaveGetLaneIndex()"}};
  for (const auto& [a, b] : kPairs) EXPECT_TRUE(says(compute(a, b), kDifferent)) << b;
  EXPECT_TRUE(says(
      builds("cs", "[numthreads(8, 1, 1)] void main(uint i : SV_DispatchThreadID) { words[i] = X; }", "i", "i & 255"),
      kDifferent));
}

TEST_F(Compare, SeesARaceThatOnlyBHas) {
  EXPECT_TRUE(says(compute("if (i == 0) cells[0] = count; GroupMemoryBarrierWithGroupSync(); words[i] = cells[0]",
                           "if (i == 0) cells[0] = count; words[i] = cells[0]"),
                   kDifferent));
  EXPECT_TRUE(says(compute("InterlockedAdd(words[0], i)", "words[0] += i"), kDifferent, "is not atomic"));
}

TEST_F(Compare, TriesEachMode) {
  constexpr std::string_view kModes = R"([numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
  switch (words[i]) { case 45: floats[i] = x; break; case 52: floats[i] = X; break; case 61: floats[i] = z; break; }
})";
  EXPECT_TRUE(says(builds("cs", kModes, "y", "-y"), kDifferent));
}

TEST_F(Compare, TellsAnEndlessLoopFromALongOne) {
  constexpr std::string_view kLoop = R"([numthreads(1, 1, 1)] void main() {
  float sum = 0;
  for (uint n = 0; n < count; X) if (floats[n] > sum) sum += x;
  floats[0] = sum;
})";
  EXPECT_TRUE(says(builds("cs", kLoop, "++n", "n += 0"), kDifferent, "B is in a loop that can never end"));
  EXPECT_TRUE(says(builds("cs", kLoop, "++n", "n += ++words[0] >> 30"), kInconclusive, "only B ran out of steps"));
}

TEST_F(Compare, NamesTheOutputAndItsInputs) {
  const Exit exit = compute("floats[i] = rows[2].y - x", "floats[i] = x - rows[2].y");
  EXPECT_TRUE(says(exit, kDifferent, "different: floats[0] byte 0 is "));
  EXPECT_TRUE(says(exit, kDifferent, "with --seed 0, in thread (0, 0, 0) of group"));
  EXPECT_TRUE(says(exit, kDifferent, "Frame.rows[2][1] = "));
  EXPECT_EQ(sheen("compare a.hlsl b.hlsl --seed 0 -T cs_6_6").output, exit.output);
}

TEST_F(Compare, SeesEachKindOfWrite) {
  EXPECT_TRUE(says(compute("words[i] = 1; floats[i] = x", "words[i] = 1"), kDifferent, "not written in B"));
  EXPECT_TRUE(says(compute("InterlockedAdd(words[0], i)", "InterlockedMax(words[0], i)"), kDifferent));
  EXPECT_TRUE(says(compute("words.IncrementCounter()", "words.DecrementCounter()"), kDifferent, "counter"));
  EXPECT_TRUE(says(pixel("clip(uv.x - 0.5); return 1", "clip(uv.x - 0.25); return 1"), kDifferent, "discard"));
  EXPECT_TRUE(says(builds("vs", "float main(uint i : SV_VertexID) : O { return X; }", "i", "i & 3"), kDifferent));
}

TEST_F(Compare, TellsResourcesAndTheirOperandsApart) {
  constexpr std::string_view kSample = "return images[i].Sample(near, uv).x";
  EXPECT_TRUE(says(pixel(kSample, kSample), kSame, "100% of A"));
  for (const std::string_view other :
       {"return images[i + 1].Sample(near, uv).x", "return images[i].Sample(near, uv.yx).x",
        "return images[i].Sample(near, uv).y", "return images[i].Sample(near, uv, int2(1, 0)).x"}) {
    EXPECT_TRUE(says(pixel(kSample, other), kDifferent, "SV_Target.x is")) << other;
  }
  EXPECT_TRUE(says(pixel("Buffer<float> b = ResourceDescriptorHeap[i]; return b[0]",
                         "Buffer<float> b = ResourceDescriptorHeap[count]; return b[0]"),
                   kDifferent, "ResourceDescriptorHeap["));
}

TEST_F(Compare, RunsLanesTogether) {
  EXPECT_TRUE(says(compute("words[i] = WavePrefixSum(2)", "words[i] = WaveGetLaneIndex() * 2"), kSame));
  EXPECT_TRUE(says(compute("uint n = 0; for (uint j = 0; j < i % 4; ++j) n += WaveActiveCountBits(true); words[i] = n",
                           "words[i] = uint4(0, 3, 5, 6)[i % 4] * WaveGetLaneCount() / 4"),
                   kSame));
  EXPECT_TRUE(
      says(compute("cells[i] = i; GroupMemoryBarrierWithGroupSync(); words[i] = cells[63 - i]", "words[i] = 63 - i"),
           kSame));
  EXPECT_TRUE(says(
      builds("ps", "float2 main(float4 p : SV_Position) : SV_Target { return X; }", "ddy_fine(p.xy)", "float2(0, 1)"),
      kSame));
}

TEST_F(Compare, BlamesUndefinedValuesOnlyOnB) {
  constexpr std::string_view kSet = "cells[i] = 0; InterlockedAdd(cells[i], 1); words[i] = cells[i]";
  constexpr std::string_view kUnset = "InterlockedAdd(cells[i], 1); words[i] = cells[i]";
  EXPECT_TRUE(says(compute(kSet, kUnset), kDifferent, "depends on an undefined value"));
  EXPECT_TRUE(says(compute(kUnset, kSet), kInconclusive, "depend on undefined values"));
  constexpr std::string_view kOutputs = "void main(out float2 o : O) { o.x = 1; X; }";
  EXPECT_TRUE(says(builds("vs", kOutputs, "o.y = 2", ""), kDifferent, "O.y is 2.0 in A, and not written in B"));
  EXPECT_TRUE(says(builds("vs", kOutputs, "", "o.y = 2"), kInconclusive, "depend on undefined values"));
}

TEST_F(Compare, SaysWhyItCannotConclude) {
  EXPECT_TRUE(says(compute("", ""), kInconclusive, "nothing was written"));
  EXPECT_TRUE(says(compute("words[0] = i", "words[0] = 0"), kInconclusive, "the order of threads"));
  constexpr std::string_view kEndless = "for (uint j = 1; j != count * 2; j += 2) words[0] = j";
  EXPECT_TRUE(says(compute(kEndless, kEndless), kInconclusive, "the steps ran out"));
  EXPECT_TRUE(says(compute("words[0] = 1", kEndless), kInconclusive, "only B ran out"));
  EXPECT_TRUE(says(compute(format("if (count < 2) floats[i] = 1; else {}", kEndless), "floats[i] = 1"), kInconclusive,
                   "every seed that reached some of the code"));
  EXPECT_TRUE(says(compute("floats[i] = sqrt(max(floats[i] + 0.9, 0))", "floats[i] = sqrt(floats[i] + 0.9)"),
                   kInconclusive, "that only B makes"));
  EXPECT_TRUE(says(builds("lib", "export float f() { return X; }", "1", "2"), kInconclusive, "cannot be run"));
}

TEST_F(Compare, ChecksInterfacesFirst) {
  EXPECT_TRUE(says(builds("cs", "[numthreads(X, 1, 1)] void main() {}", "1", "2"), kDifferent, "the group is 1 by"));
  EXPECT_TRUE(says(builds("ps", "float main(X float v : V) : SV_Target { return v; }", "", "centroid"), kDifferent,
                   "the interpolation of v0"));
  EXPECT_TRUE(says(builds("vs", "Buffer<float> b : register(X); float main() : O { return b[0]; }", "t1", "t2"),
                   kDifferent, "'b' is at t1 of space 0 in A, and at t2 of space 0 in B"));
  EXPECT_TRUE(says(builds("vs", "Buffer<X> b; float main() : O { return asfloat(b[0]); }", "float", "uint"), kDifferent,
                   "of float in A"));
  EXPECT_TRUE(says(
      builds("gs",
             "struct V { float v : V; }; [maxvertexcount(3)] void main(point V v[1], inout X<V> s) { s.Append(v[0]); }",
             "LineStream", "TriangleStream"),
      kDifferent, "the output primitive"));
  EXPECT_TRUE(says(builds("lib", "[shader(\"compute\")] [numthreads(X, 1, 1)] void go() {}", "1", "2"), kDifferent,
                   "the group of 'go' is 1 by"));
}

TEST_F(Compare, TakesContainersAndFlagsForOneSide) {
  write("s.hlsl", "float main(float v : V) : O { return v * N; }");
  ASSERT_EQ(sheen("-T vs_6_0 -DN=2 s.hlsl -Fo s.dxil").status, 0);
  EXPECT_TRUE(says(sheen("compare s.dxil s.hlsl -T vs_6_0 -DN=2 -Od"), kSame));
  EXPECT_TRUE(says(sheen("compare s.hlsl s.hlsl -T vs_6_0 --a -DN=2 --b '-D N=3'"), kDifferent));
  EXPECT_TRUE(says(sheen("compare s.dxil s.hlsl -T vs_6_0"), kError, "'N'"));
  EXPECT_TRUE(says(sheen("compare s.dxil absent.dxil"), kError, "cannot read 'absent.dxil'"));
  EXPECT_TRUE(says(sheen("compare s.dxil s.dxil --seeds none"), kError, "--seeds takes a whole number"));
  write("cut.dxil", read("s.dxil").substr(0, 100));
  EXPECT_TRUE(says(sheen("compare s.dxil cut.dxil"), kError, "in 'cut.dxil'"));
}

TEST_F(Compare, ReportsOnAProject) {
  write("s.hlsl", "float main(float v : V) : O {\n#if OTHER && N == 2\nv = -v;\n#endif\nreturn v * N; }");
  write("s.cfg", "s.hlsl -T vs -D N={1,2}\n");
  std::filesystem::permissions(write("other", format("#!/bin/sh\nexec '{}' -DOTHER \"$@\"\n", SHEEN_PROGRAM)),
                               std::filesystem::perms::owner_all);
  EXPECT_TRUE(
      says(sheen("compare --against ./other s.cfg"), kDifferent, "1 same, 0 inconclusive, 0 error, 1 different"));
  EXPECT_EQ(std::ranges::count_if(names(), [](const std::string& name) { return name.ends_with(".dxil"); }), 0);
  EXPECT_TRUE(says(sheen("compare --against ./absent s.cfg"), kError, "cannot start"));
}

}  // namespace
}  // namespace sheen::test
