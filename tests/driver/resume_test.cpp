#include <set>

#include "tests/run/program.h"

namespace sheen::test {
namespace {

class Resume : public Program {
 protected:
  Resume() {
    write("s.hlsl", R"(#include "scale.hlsli"
Texture2D<float4> images[3];
float4 main(float2 uv : UV, uint n : N) : SV_Target {
  float4 sums[2] = {0, 0, 0, 0, 1, 1, 1, 1};
  for (uint i = 0; i < 3; ++i) sums[i & 1] += images[i][uv * NUMBER];
  if (n > 2) discard;
  return scaled(tan(sums[n & 1]));
})");
    write("scale.hlsli", "float4 scaled(float4 v) { return v * 3; }");
  }
};

TEST_F(Resume, GivesTheSameBytesAfterEachPass) {
  for (const std::string_view more : {"-remove_discards -expand_trigonometry", "-spirv -Od", "-Zi -Qembed_debug"}) {
    const std::string command = format("s.hlsl -T ps_6_0 '-DNUMBER=(1 + 2)' {}", more);
    const std::string printed = sheen(command + " --print-after all -Fo out").output;
    const std::string whole = read("out");
    std::set<std::string> points{"final", "sweep:2"};
    for (size_t at = printed.find("// After "); at != std::string::npos; at = printed.find("// After ", at + 1)) {
      points.insert(printed.substr(at + 9, printed.find('\n', at) - at - 9));
    }
    ASSERT_GT(points.size(), 8U);
    for (const std::string& point : points) {
      ASSERT_TRUE(ends(sheen(format("{} --stop-after={} -Fo paused.ir", command, point)), 0));
      ASSERT_TRUE(ends(sheen("paused.ir -Fo out"), 0));
      EXPECT_TRUE(read("out") == whole) << more << ", after " << point;
    }
  }
}

TEST_F(Resume, NeedsTheSourceOnlyForDebugInformation) {
  ASSERT_TRUE(ends(sheen("s.hlsl -T ps_6_0 -DNUMBER=3 -Fo whole"), 0));
  ASSERT_TRUE(ends(sheen("s.hlsl -T ps_6_0 -DNUMBER=3 --stop-after=sweep -Fo plain.ir"), 0));
  ASSERT_TRUE(ends(sheen("s.hlsl -T ps_6_0 -DNUMBER=3 -Zi --stop-after=sweep -Fo debug.ir"), 0));
  write("scale.hlsli", "");
  ASSERT_TRUE(ends(sheen("plain.ir -Fo out"), 0));
  EXPECT_TRUE(read("out") == read("whole"));
  EXPECT_TRUE(ends(sheen("debug.ir -Fo out"), 1, "debug information needs 's.hlsl'"));
}

TEST_F(Resume, StartsAgainAfterAnEdit) {
  ASSERT_TRUE(ends(sheen("s.hlsl -T ps_6_0 -DNUMBER=3 --stop-after=final -Fo paused.ir"), 0));
  const std::string saved = read("paused.ir");
  const auto inlines = [&](const std::string& text) {
    write("edited.ir", text);
    return sheen("edited.ir --print-after inline_calls -Fo out").output.starts_with("// After inline_calls");
  };
  EXPECT_FALSE(inlines(saved + "\r\n// A remark.\r\n"));
  EXPECT_TRUE(inlines(saved + "private @more: f32\n"));
}

}  // namespace
}  // namespace sheen::test
