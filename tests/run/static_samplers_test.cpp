#include "tests/run/program.h"

namespace sheen::test {
namespace {

using StaticSamplers = Program;

TEST_F(StaticSamplers, ServeSourceAndContainers) {
  constexpr std::string_view kSections = R"(Buffers:
- {Name: T, Format: Float32, OutputProps: {Width: 2}, Data: [2, 4]}
- {Name: O, Format: Float32, FillSize: 12}
DescriptorSets:
- Resources:
  - {Name: T, Kind: Texture1D, DirectXBinding: {Register: 0}}
  - {Name: O, Kind: RWStructuredBuffer, DirectXBinding: {Register: 0}}
)";
  constexpr std::string_view kShader = R"hlsl(Texture1D<float> t : register(t0);
SamplerState plain : register(s0), bordered : register(s1), greatest : register(s2);
RWStructuredBuffer<float> o : register(u0);
[RootSignature("DescriptorTable(SRV(t0), UAV(u0)), StaticSampler(s0), StaticSampler(s1, addressU = TEXTURE_ADDRESS_BORDER),"
               "StaticSampler(s2, filter = FILTER_MAXIMUM_MIN_MAG_MIP_LINEAR)")]
[numthreads(1, 1, 1)] void main() {
  o[0] = t.SampleLevel(plain, 0, 0);
  o[1] = t.SampleLevel(bordered, 0, 0);
  o[2] = t.SampleLevel(greatest, 0, 0);
})hlsl";
  const std::vector<float> expected{3, 1.5, 4};
  ASSERT_TRUE(ends(dispatch(kSections, kShader, "--save O=source.bin"), 0));
  EXPECT_EQ(numbers<float>("source.bin"), expected);
  ASSERT_TRUE(ends(sheen("-T cs_6_6 s.hlsl -Fo s.dxil"), 0));
  ASSERT_TRUE(ends(sheen("run p.yaml s.dxil --save O=container.bin"), 0));
  EXPECT_EQ(numbers<float>("container.bin"), expected);
}

}  // namespace
}  // namespace sheen::test
