// A texture with a sampler of its own is one descriptor, and its methods take no sampler.
// RUN: -T ps_6_0 -spirv -Fo out

vk::SampledTexture2D<float4> albedo;

float4 shade(vk::SampledTexture2D<float4> image, float2 uv) { return image.Sample(uv) + image[uint2(1, 2)]; }

float4 main(float2 uv : UV) : SV_Target { return shade(albedo, uv); }
