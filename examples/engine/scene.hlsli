// What the application gives every shader of a tiled forward renderer.
#pragma once

#define TILE_SIZE 16
#define MAX_LIGHTS 256
#define WORDS_PER_TILE (MAX_LIGHTS / 32)
#define CASCADE_COUNT 3
#define NO_TEXTURE 0xffff

#ifdef __spirv__
#define VULKAN(attribute) [[vk::attribute]]
#else
#define VULKAN(attribute)
#endif

#define ROOT_SIGNATURE                                                                              \
  "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT), "                                                 \
  "CBV(b0), RootConstants(num32BitConstants = 1, b1), SRV(t0), SRV(t1), SRV(t2), SRV(t3), "         \
  "UAV(u0), DescriptorTable(SRV(t4, numDescriptors = 3)), "                                         \
  "DescriptorTable(SRV(t0, space = 1, numDescriptors = unbounded, flags = DESCRIPTORS_VOLATILE)), " \
  "StaticSampler(s0), "                                                                             \
  "StaticSampler(s1, filter = FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT, comparisonFunc = COMPARISON_LESS_EQUAL)"

struct Frame {
  float4x4 world_to_clip;
  float4x4 world_to_view;
  float4x4 clip_to_view;
  float4x4 world_to_cascade[CASCADE_COUNT];
  float3 eye;
  uint light_count;
  float3 to_sun;
  float exposure;
  float3 sun_color;
  float fog_density;
  uint2 resolution;
  uint tiles_per_row;
};

struct Draw {
  uint first_instance;
};

struct Instance {
  float4x4 object_to_world;
  uint material;
};

struct Material {
  float4 base_color;
  float3 emission;
  float roughness;
  float metalness;
  float alpha_cutoff;
  uint color_texture : 16;
  uint normal_texture : 16;
};

enum class LightKind : uint { Point, Spot };

struct Light {
  float3 position;
  float range;
  float3 color;
  LightKind kind;
  float3 direction;
  uint packed_cone;

  // The cosines of a spot light's outer and inner angles.
  float2 cone() { return f16tof32(uint2(packed_cone, packed_cone >> 16)); }
};

VULKAN(binding(0)) ConstantBuffer<Frame> frame : register(b0);
VULKAN(push_constant) ConstantBuffer<Draw> draw : register(b1);
VULKAN(binding(1)) StructuredBuffer<Instance> instances : register(t0);
VULKAN(binding(2)) StructuredBuffer<Material> materials : register(t1);
VULKAN(binding(3)) StructuredBuffer<Light> lights : register(t2);
VULKAN(binding(4)) StructuredBuffer<uint> tile_lights : register(t3);
VULKAN(binding(5)) RWStructuredBuffer<uint> new_tile_lights : register(u0);
VULKAN(binding(6)) Texture2D<float> scene_depth : register(t4);
VULKAN(binding(7)) Texture2DArray<float> shadow_cascades : register(t5);
VULKAN(binding(8)) TextureCube<float4> sky : register(t6);
VULKAN(binding(9)) SamplerState linear_sampler : register(s0);
VULKAN(binding(10)) SamplerComparisonState shadow_sampler : register(s1);
VULKAN(binding(0, 1)) Texture2D<float4> textures[] : register(t0, space1);

// A tile has one bit for each light.
uint first_word_of_tile(uint2 tile) { return (tile.y * frame.tiles_per_row + tile.x) * WORDS_PER_TILE; }
