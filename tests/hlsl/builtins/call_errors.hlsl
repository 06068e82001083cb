// RUN: -T ps_6_0

struct Pair { float a, b; };
Texture2D color;
Texture2D<uint> ids;
TextureCube sky;
ByteAddressBuffer bytes;
SamplerState plain;
SamplerComparisonState shadow;

void arguments(float3 v, float3x3 m, Pair pair, min16float low, int status) {
  lerp(v, v);
  max(v, m);
  abs(pair);
  cross(v.xy, v);
  asuint(low);
  sincos(v, 1.0, v);
  sqrt<float>(v);
  color.Sample(plain);
  color.Sample(shadow, v.xy);
  color.Load(0, 0, status);
}

void members(float3 v) {
  color.Store(0, 1);
  sky.Load(0);
  sky[v];
  sky.mips;
  color[v.xy] = 0;
}

void texels(float2 uv) {
  ids.Sample(plain, uv);
  ids.SampleCmp(shadow, uv, 0);
  color.GatherRaw(plain, uv);
  bytes.Load<Texture2D>(0);
}

void main() {}
