// A container that is read and written again keeps every part that describes it.
#include <gtest/gtest.h>

#include "dxil/read/container.h"
#include "dxil/root_signature/root_signature.h"
#include "tests/dxil/read/shaders.h"
#include "tests/harness/describe.h"

namespace sheen::test {
namespace {

std::string part_of(std::string_view container, std::string_view code) {
  Diagnostics diagnostics;
  const std::optional<dxil::Input> part = dxil::Container(container, diagnostics).find(code);
  return part ? std::string(part->bytes()) : "";
}

void expect_kept(std::string_view source, std::vector<std::string_view> arguments) {
  const std::string first = container_of(source, std::move(arguments));
  const std::string second = container_of(first, {"--reparse-ir"});
  ASSERT_FALSE(second.empty());
  for (const std::string_view code : {"SFI0", "ISG1", "OSG1", "PSG1", "PSV0", "RTS0", "RDAT", "STAT"}) {
    EXPECT_TRUE(part_of(first, code) == part_of(second, code)) << code;
  }
  EXPECT_EQ(part_of(first, "ILDB").empty(), part_of(second, "ILDB").empty());
}

constexpr std::string_view kBoundShader = R"hlsl(
  cbuffer Settings { float3 tint; float gain; double bias; };
  struct Item { float weight; uint2 kind; };
  RWStructuredBuffer<Item> items : register(u1);
  [RootSignature("CBV(b0), DescriptorTable(UAV(u1)), StaticSampler(s0, addressU = TEXTURE_ADDRESS_CLAMP)")]
  float4 main(float a : A, float4 b : B, float3 c : C) : SV_Target {
    return float4(tint * c, items[items.IncrementCounter()].weight + (float)bias) + b * a;
  })hlsl";

TEST(RewrittenContainer, KeepsWhatOptionsChose) {
  expect_kept(kBoundShader, {"-T", "ps_6_0", "-pack-optimized", "-force-rootsig-ver", "rootsig_1_0"});
  expect_kept(kBoundShader, {"-T", "ps_6_7", "-Od", "-Zi", "-Qembed_debug", "-all-resources-bound", "-res-may-alias"});
  expect_kept(kBoundShader, {"-T", "ps_6_2", "-validator-version", "1.6", "-Qstrip_reflect"});
}

TEST(RewrittenContainer, BindsAddedResourcesInItsRootSignature) {
  const std::string plain = container_of(kBoundShader, {"-T", "ps_6_0"});
  EXPECT_EQ(part_of(container_of(plain, {"-constant_color,mod-mode=1", "-Frs", "out"}), "RTS0"), "");
  const std::string part =
      part_of(container_of(plain, {"-constant_color,mod-mode=1", "-extractrootsignature", "-Fo", "out"}), "RTS0");
  Diagnostics diagnostics;
  const dxil::RootSignature signature = dxil::deserialize({part, diagnostics});
  ASSERT_EQ(signature.parameters.size(), 3U);
  EXPECT_EQ(signature.parameters[2].kind, dxil::RootClause::Kind::Cbv);
  EXPECT_EQ(signature.parameters[2].space, 0xfffffffe);
  EXPECT_EQ(signature.static_samplers.size(), 1U);
}

TEST(RewrittenContainer, BecomesValidSpirv) {
  const std::string module = container_of(container_of(kBoundShader, {"-T", "ps_6_0"}), {"-spirv"});
  EXPECT_NE(describe(module, "-spirv").find("OpAtomicIAdd"), std::string::npos);
}

TEST(RewrittenContainer, KeepsMeshStages) {
  constexpr std::string_view kSource = R"(
    struct Payload { float2 offsets[4]; double scale; uint count; };
    groupshared Payload sent;
    [numthreads(4, 1, 1)] void as(uint i : SV_GroupIndex) {
      sent.offsets[i] = i; sent.scale = 2; sent.count = 1;
      DispatchMesh(1, 1, 1, sent);
    }
    struct Vertex { float4 p : SV_Position; };
    struct Face { uint id : ID; bool culled : SV_CullPrimitive; };
    [numthreads(3, 1, 1)] [outputtopology("triangle")]
    void ms(uint i : SV_GroupIndex, in payload Payload given, out vertices Vertex v[3], out indices uint3 t[1], out primitives Face f[1]) {
      SetMeshOutputCounts(3, given.count);
      v[i].p = float4(given.offsets[i], (float)given.scale, 1);
      t[0] = uint3(0, 1, 2);
      f[0].id = i; f[0].culled = i == 7;
    })";
  expect_kept(kSource, {"-T", "as_6_5", "-E", "as"});
  expect_kept(kSource, {"-T", "ms_6_5", "-E", "ms"});
}

TEST(RewrittenContainer, KeepsALibrary) {
  constexpr std::string_view kSource = R"hlsl(
    GlobalRootSignature signature = {"SRV(t0)"};
    TriangleHitGroup group = {"", "hit"};
    SubobjectToExportsAssociation pairing = {"signature", "start;hit"};
    RaytracingShaderConfig sizes = {32, 8};
    RaytracingAccelerationStructure scene : register(t0);
    RWTexture2D<float4> images[4];
    float gain;
    static float doubled = gain * 2;
    struct Ray { float4 color; float2x2 turn; };
    float3 shade(float3 normal, inout float weight);
    float2x3 turned(float2x3 m);
    [shader("raygeneration")] void start() {
      Ray ray = (Ray)0;
      RayDesc path = {0, 0, 0, 0, 0, 0, 1, 9};
      TraceRay(scene, 0, 255, 0, 1, 0, path, ray);
      images[NonUniformResourceIndex(DispatchRaysIndex().z)][DispatchRaysIndex().xy] = doubled * ray.color * ray.turn[0][1];
    }
    [shader("closesthit")] void hit(inout Ray ray, BuiltInTriangleIntersectionAttributes at) {
      float weight = at.barycentrics.y;
      ray.color = float4(shade(ObjectToWorld3x4()[1].xyz, weight), weight);
    }
    export float2x3 spun(float2x3 m) { return turned(m * 2); }
    export float2 twice(float2 v, out uint n) { n = 2; return v * 2; })hlsl";
  expect_kept(kSource, {"-T", "lib_6_3"});
  expect_kept(kSource, {"-T", "lib_6_6"});
}

}  // namespace
}  // namespace sheen::test
