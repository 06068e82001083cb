// The types that matching chooses. Any diagnostic is a fault.
// RUN: -T cs_6_6 -Wno-conversion
// RUN: -T cs_6_6 -Wno-conversion -enable-16bit-types

template <typename A, typename B> struct Same { static const bool value = false; };
template <typename A> struct Same<A, A> { static const bool value = true; };
#define GIVES(type, call) _Static_assert(Same<type, __decltype(call)>::value, #call)

Texture2D<min16float2> texture;
SamplerState point_sampler;
ByteAddressBuffer bytes;

[numthreads(1, 1, 1)] void main() {
  bool b; int i; uint u; int64_t l; float f; double d; min16float m; min16uint mu;
  float1 f1; float2 f2; float3 f3; float4 f4; half3 h3; min16float3 m3; int3 i3; bool3 b3;
  float3x4 f34; float4x2 f42; int3x3 i33;

  // Arguments meet in their common type, which must be one that the intrinsic has.
  GIVES(uint, max(i, u));
  GIVES(int64_t, max(i, l));
  GIVES(float, max(i, f));
  GIVES(min16float, max(i, m));
  GIVES(float, max(b, b));
  GIVES(float, sqrt(i));
  GIVES(float, sqrt(d));
  GIVES(double, saturate(d));
  GIVES(uint, countbits(mu));
  GIVES(int3, sign(h3));
#ifndef __HLSL_ENABLE_16_BIT
  GIVES(float3, sin(h3));
#endif

  // Literals adapt, even through a call.
  GIVES(min16float3, lerp(m3, 1.0, 0.5));
  GIVES(half3, h3 * sqrt(2.0));
  GIVES(min16uint, mu + max(1, 2));
  GIVES(float, max(i, 0.5));
  GIVES(float3, h3 * sqrt(2));

  // Scalars spread, and longer vectors are cut.
  GIVES(float3, clamp(f, f3, f4));
  GIVES(float1, min(f1, f3));
  GIVES(float, dot(f2, i3));
  GIVES(float3, cross(f4, f));
  GIVES(int3, select(b3, i, 0));
  GIVES(bool3x4, isnan(f34));

  GIVES(float, mul(f, i));
  GIVES(float3, mul(f, i3));
  GIVES(float3x4, mul(f34, i));
  GIVES(float, mul(f3, f4));
  GIVES(float4, mul(f3, f34));
  GIVES(float3, mul(f34, f2));
  GIVES(float3x2, mul(f34, f42));
  GIVES(int3x3, mul(i33, i33));
  GIVES(float4x3, transpose(f34));

  GIVES(min16float2, texture.SampleLevel(point_sampler, f3, 0));
  GIVES(min16float4, texture.GatherGreen(point_sampler, f2));
  GIVES(uint, bytes.Load(0));
  GIVES(float3x4, bytes.Load<float3x4>(0));
}
