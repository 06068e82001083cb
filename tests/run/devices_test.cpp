// Resources mean the same on every device.
#include "tests/run/program.h"

namespace sheen::test {
namespace {

using Floats = std::vector<float>;

class Device : public Program, public ::testing::WithParamInterface<const char*> {
 protected:
  static bool is_vulkan() { return GetParam() == std::string_view("vulkan"); }

  // Nothing is built for a shader whose resource is unbound, so this is quick.
  void SetUp() override {
    if (GetParam() != std::string_view("opencl")) return;
    const Exit exit =
        dispatch("", "RWBuffer<int> b; [numthreads(1, 1, 1)] void main() { b[0] = 1; }", "--device opencl");
    if (lacks_opencl(exit)) GTEST_SKIP() << exit.messages;
  }

  // The shader fills `Out`, at register u0, with `count` floats.
  Exit compute(std::string_view buffers, std::string_view resources, std::string_view shader, size_t count,
               std::string_view sections = "", std::string_view options = "") const {
    return dispatch(
        format("Buffers:\n- {{Name: Out, Format: Float32, FillSize: {}}}\n{}\nDescriptorSets:\n- Resources:\n"
               "  - {{Name: Out, Kind: RWStructuredBuffer, DirectXBinding: {{Register: 0}}}}\n{}\n{}",
               4 * count, buffers, resources, sections),
        format("RWStructuredBuffer<float> o : register(u0);\n{}", shader),
        format("--device {} --save Out=out.bin {}", GetParam(), options));
  }

  void expect(const Exit& exit, const Floats& values) const {
    if (is_vulkan() && ends(exit, 2, "device does not support") && !std::getenv("SHEEN_TEST_ALL_OF_VULKAN")) {
      GTEST_SKIP() << exit.messages;
    }
    ASSERT_TRUE(ends(exit, 0));
    EXPECT_EQ(numbers<float>("out.bin"), values);
  }
};

INSTANTIATE_TEST_SUITE_P(, Device, ::testing::Values("cpu", "opencl", "vulkan"),
                         [](const auto& it) { return std::string(it.param); });

TEST_P(Device, RefusesTexelsOfAnotherKindOfNumber) {
  const auto read = [&](std::string_view format_name, std::string_view type) {
    return compute(format("- {{Name: In, Format: {}, Data: [1]}}", format_name),
                   "  - {Name: In, Kind: Buffer, DirectXBinding: {Register: 1}}",
                   format("Buffer<{}> b : register(t1); [numthreads(1, 1, 1)] void main() {{ o[0] = b[0]; }}", type),
                   1);
  };
  EXPECT_TRUE(ends(read("Int32", "float"), 2, "'In' has the Format Int32, but the shader's 'b'"));
  EXPECT_TRUE(ends(read("UNorm8", "uint"), 2, "holds integers"));
  expect(read("Int32", "int"), {1});
}

TEST_P(Device, RefusesTwoResourcesInOnePlaceOfAHeap) {
  EXPECT_TRUE(
      ends(compute("- {Name: A, Format: Int32, FillSize: 4, ArraySize: 2}\n- {Name: B, Format: Int32, FillSize: 4}",
                   "  - {Name: A, Kind: Buffer, HeapIndex: 3}\n  - {Name: B, Kind: Buffer, HeapIndex: 4}",
                   "[numthreads(1, 1, 1)] void main() {}", 1),
           2, "'B' is bound where 'A' is"));
}

TEST_P(Device, BindsConstantsArraysAndSpaces) {
  expect(compute("- {Name: Scale, Format: Float32, Data: [10]}\n"
                 "- {Name: Rows, Format: Float32, ArraySize: 2, Data: [[1, 2], [3, 4]]}",
                 "  - {Name: Scale, Kind: ConstantBuffer, DirectXBinding: {Register: 1}}\n"
                 "  - {Name: Rows, Kind: ByteAddressBuffer, DirectXBinding: {Register: 4, Space: 2}}",
                 R"(cbuffer C : register(b1) { float scale; }
ByteAddressBuffer rows[2] : register(t4, space2);
[numthreads(1, 1, 1)] void main(uint g : SV_GroupID) {
  o[g] = scale * rows[0].Load<float>(4 * g) + rows[1].Load<float>(4 * g);
})",
                 2, "DispatchParameters: {DispatchGroupCount: [2, 1, 1]}"),
         {13, 24});
}

TEST_P(Device, NamesWhatIsUnboundOrOfAnotherKind) {
  const std::string_view shader =
      "Buffer<float> lost : register(t3);\n[numthreads(1, 1, 1)] void main() { o[0] = lost[0]; }";
  EXPECT_TRUE(ends(compute("", "", shader, 1), 2,
                   is_vulkan() ? "p.yaml:5:1: error: the pipeline binds nothing to 'lost' (binding 3, set 0)"
                               : "s.hlsl:2:15: error: the pipeline binds no Buffer to 'lost' (register t3, space 0)"));
  EXPECT_TRUE(ends(compute("- {Name: A, Format: Float32, Data: [1]}",
                           "  - {Name: A, Kind: StructuredBuffer, DirectXBinding: {Register: 3}}", shader, 1),
                   2, "p.yaml:8:12: error: 'A' is a StructuredBuffer, but the shader's 'lost'"));
}

TEST_P(Device, StartsAndChecksCounters) {
  const auto append = [&](int expected) {
    return compute(format("- {{Name: L, Format: Int32, FillSize: 16, Counter: 1}}\n"
                          "- {{Name: E, Format: Int32, Data: [0, 7, 7, 0], Counter: {}}}",
                          expected),
                   "  - {Name: L, Kind: RWStructuredBuffer, HasCounter: true, DirectXBinding: {Register: 1},\n"
                   "     VulkanBinding: {Binding: 1, CounterBinding: 5}}",
                   "[[vk::counter_binding(5)]] AppendStructuredBuffer<int> list : register(u1);\n"
                   "[numthreads(2, 1, 1)] void main() { list.Append(7); }",
                   1, "Results: [{Result: R, Rule: BufferExact, Actual: L, Expected: E}]");
  };
  EXPECT_TRUE(ends(append(3), 0));
  EXPECT_TRUE(ends(append(4), 1, "the counter of L: expected 4, actual 3"));
}

TEST_P(Device, LaysOutMipsLayersSlicesAndFaces) {
  expect(compute("- {Name: Pages, Format: Float32, OutputProps: {Width: 2, Layers: 2, MipLevels: 2},\n"
                 "   Data: [1, 2, 3, 4, 5, 6]}\n"
                 "- {Name: Block, Format: Float32, OutputProps: {Width: 1, Height: 2, Depth: 2}, Data: [1, 2, 3, 4]}\n"
                 "- {Name: Cube, Format: Float32, OutputProps: {Width: 1, Layers: 6}, Data: [1, 2, 3, 4, 5, 6]}",
                 "  - {Name: Pages, Kind: Texture2DArray, DirectXBinding: {Register: 1}}\n"
                 "  - {Name: Block, Kind: Texture3D, DirectXBinding: {Register: 2}}\n"
                 "  - {Name: Cube, Kind: TextureCube, DirectXBinding: {Register: 3}}\n"
                 "  - {Name: S, Kind: Sampler, DirectXBinding: {Register: 4}}",
                 R"(Texture2DArray<float> pages : register(t1);
Texture3D<float> block : register(t2);
TextureCube<float> cube : register(t3);
SamplerState s : register(s4);
[numthreads(1, 1, 1)] void main() {
  o[0] = pages[uint3(0, 0, 1)];
  o[1] = pages.Load(int4(0, 0, 1, 1));
  o[2] = block[uint3(0, 0, 1)];
  o[3] = cube.SampleLevel(s, float3(0, -1, 0), 0);
  o[4] = pages.SampleLevel(s, float3(1.25, 0.5, 0), 0);
})",
                 5, "Samplers: [{Name: S, Address: Mirror, MinFilter: Nearest, MagFilter: Nearest}]"),
         {3, 6, 3, 4, 2});
}

TEST_P(Device, SavesAndLoadsPng) {
  ASSERT_TRUE(ends(compute("- {Name: Image, Format: Float32, Channels: 4, OutputProps: {Width: 2, Height: 2}}",
                           "  - {Name: Image, Kind: RWTexture2D, DirectXBinding: {Register: 1}}",
                           "RWTexture2D<float4> image : register(u1);\n"
                           "[numthreads(2, 2, 1)] void main(uint2 p : SV_DispatchThreadID) {\n"
                           "  image[p] = float4(p.x * 0.2, p.y * 9, -1, 1);\n}",
                           1, "", "--save Image=a.png"),
                   0));
  const std::string_view picture = "- {Name: Image, Format: UNorm8, Channels: 4, File: a.png}";
  const std::string_view binding = "  - {Name: Image, Kind: Texture2D, DirectXBinding: {Register: 1}}";
  const std::string_view reader = R"(Texture2D image : register(t1);
[numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
  o[i] = round(255 * image[uint2(1, 0)][i]);
  o[4 + i] = round(255 * image[uint2(0, 1)][i]);
})";
  expect(compute(picture, binding, reader, 8), {51, 0, 0, 255, 0, 255, 0, 255});

  write("a.png", read("a.png").substr(0, 40));
  EXPECT_TRUE(ends(compute(picture, binding, reader, 8), 2, "p.yaml:4:52: error: the PNG file is damaged"));
}

TEST_P(Device, FillsHeaps) {
  expect(compute("- {Name: A, Format: Float32, Data: [5]}\n- {Name: B, Format: Float32, Data: [6]}",
                 "  - {Name: A, Kind: StructuredBuffer, HeapIndex: 3}\n  - {Name: B, Kind: Buffer, HeapIndex: 1}",
                 R"([numthreads(1, 1, 1)] void main() {
  StructuredBuffer<float> a = ResourceDescriptorHeap[3];
  Buffer<float> b = ResourceDescriptorHeap[1];
  o[0] = a[0];
  o[1] = b[0];
})",
                 2),
         {5, 6});
}

TEST_P(Device, BuildsAccelerationStructures) {
  expect(compute("- {Name: Corners, Format: Float32, Data: [0, 9, 0, -9, -9, 0, 9, -9, 0]}\n"
                 "- {Name: Order, Format: UInt16, Data: [2, 1, 0]}\n"
                 "- {Name: Bounds, Format: Float32, Data: [-1, -1, 0, 1, 1, 1]}",
                 "  - {Name: World, Kind: AccelerationStructure, DirectXBinding: {Register: 1}}",
                 R"(RaytracingAccelerationStructure world : register(t1);
[numthreads(1, 1, 1)] void main() {
  const RayDesc ray = {float3(0, 0, 0), 0, float3(0, 0, 1), 100};
  RayQuery<RAY_FLAG_NONE> query;
  query.TraceRayInline(world, 0, 1, ray);
  while (query.Proceed()) o[0] = query.CandidateInstanceID();
  o[1] = round(query.CommittedRayT());
  o[2] = query.CommittedInstanceID();
})",
                 3, R"(AccelerationStructures:
  BLAS:
  - Name: Wall
    Triangles:
    - {VertexBuffer: Corners, VertexCount: 3, IndexBuffer: Order, IndexFormat: Uint16, IndexCount: 3,
       Transform: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 4]}
  - {Name: Box, AABBs: [{AABBBuffer: Bounds, AABBCount: 1}]}
  TLAS:
  - Name: World
    Instances:
    - {BLAS: Wall, InstanceID: 20, Transform: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 3]}
    - {BLAS: Wall, InstanceID: 21, InstanceMask: 2}
    - {BLAS: Box, InstanceID: 22, Transform: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1]})"),
         {22, 7, 20});
}

TEST_F(Program, GivesVulkanItsPushAndSpecializationConstants) {
  EXPECT_TRUE(ends(run(R"(Shaders:
- {Stage: Compute, Entry: main, SpecializationConstants: [{ConstantID: 4, Type: Int32, Value: -5}]}
PushConstants: [{Stage: Compute, Values: [{Format: Int32, Offset: 4, Data: [8]}]}]
Buffers: [{Name: Out, Format: Int32, FillSize: 8}]
DescriptorSets:
- Resources: []
- Resources: [{Name: Out, Kind: RWStructuredBuffer, VulkanBinding: {Binding: 2}}]
)",
                       R"([[vk::binding(2, 1)]] RWStructuredBuffer<int2> o;
[[vk::constant_id(4)]] const int chosen = 1;
struct Pushed { int first, second; };
[[vk::push_constant]] Pushed pushed;
[numthreads(1, 1, 1)] void main() { o[0] = int2(chosen, pushed.second); })",
                       "--device vulkan --save Out=out.bin"),
                   0));
  EXPECT_EQ(numbers<int32_t>("out.bin"), (std::vector{-5, 8}));
}

}  // namespace
}  // namespace sheen::test
