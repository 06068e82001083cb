#pragma once

static const float kPi = 3.14159265;

template <typename T>
T square(T value) {
  return value * value;
}

template <typename T>
T fifth_power(T value) {
  return square(square(value)) * value;
}

float3 transform_point(float4x4 transform, float3 position) {
  const float4 result = mul(transform, float4(position, 1));
  return result.xyz / result.w;
}

// Clip space has y up, and textures have it down.
float2 clip_to_uv(float2 position) { return position * float2(0.5, -0.5) + 0.5; }
float2 uv_to_clip(float2 uv) { return (uv - 0.5) * float2(2, -2); }

namespace color {

float3 tone_map(float3 radiance) { return radiance / (1 + radiance); }

float3 to_srgb(float3 value) { return select(value < 0.0031308, 12.92 * value, 1.055 * pow(value, 1 / 2.4) - 0.055); }

}  // namespace color
