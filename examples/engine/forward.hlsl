// Draws instanced meshes with bindless materials, a shadowed sun and the lights that cull_lights.hlsl chose.
#include "lighting.hlsli"

struct Vertex {
  float3 position : POSITION;
  float3 normal : NORMAL;
  float4 tangent : TANGENT;  // w is the handedness.
  float2 uv : TEXCOORD;
};

struct Varyings {
  float4 screen_position : SV_Position;
  float3 position : POSITION;
  float3 normal : NORMAL;
  float4 tangent : TANGENT;
  float2 uv : TEXCOORD;
  nointerpolation uint material : MATERIAL;
};

[RootSignature(ROOT_SIGNATURE)]
Varyings vertex_main(Vertex vertex, uint instance_index : SV_InstanceID) {
  const Instance instance = instances[draw.first_instance + instance_index];
  const float3x3 rotation = (float3x3)instance.object_to_world;

  Varyings result;
  result.position = mul(instance.object_to_world, float4(vertex.position, 1)).xyz;
  result.screen_position = mul(frame.world_to_clip, float4(result.position, 1));
  result.normal = mul(rotation, vertex.normal);
  result.tangent = float4(mul(rotation, vertex.tangent.xyz), vertex.tangent.w);
  result.uv = vertex.uv;
  result.material = instance.material;
  return result;
}

float4 sample_or(uint index, float2 uv, float4 fallback) {
  const float2 right = ddx(uv);
  const float2 down = ddy(uv);
  if (index == NO_TEXTURE) return fallback;
  return textures[NonUniformResourceIndex(index)].SampleGrad(linear_sampler, uv, right, down);
}

float3 bumped_normal(Varyings input, Material material) {
  const float3 bump = 2 * sample_or(material.normal_texture, input.uv, float4(0.5, 0.5, 1, 0)).xyz - 1;
  const float3 bitangent = cross(input.normal, input.tangent.xyz) * input.tangent.w;
  return normalize(mul(bump, float3x3(input.tangent.xyz, bitangent, input.normal)));
}

[RootSignature(ROOT_SIGNATURE)]
float4 pixel_main(Varyings input, bool is_front : SV_IsFrontFace) : SV_Target {
  const Material material = materials[input.material];
  const float4 base_color = material.base_color * sample_or(material.color_texture, input.uv, 1);

  Surface surface;
  surface.position = input.position;
  surface.normal = bumped_normal(input, material) * (is_front ? 1 : -1);
  surface.to_eye = normalize(frame.eye - input.position);
  surface.albedo = base_color.rgb * (1 - material.metalness);
  surface.reflectance = lerp(0.04, base_color.rgb, material.metalness);
  surface.roughness = material.roughness;
  clip(base_color.a - material.alpha_cutoff);

  const Radiance reflected = shade_with_all_lights(surface, uint2(input.screen_position.xy));
  const float clarity = exp(-frame.fog_density * distance(frame.eye, input.position));
  const float3 fog = sky.SampleLevel(linear_sampler, -surface.to_eye, 4).rgb;
  const float3 radiance = lerp(fog, reflected.diffuse + reflected.specular + material.emission, clarity);
  return float4(color::to_srgb(color::tone_map(frame.exposure * radiance)), base_color.a);
}
