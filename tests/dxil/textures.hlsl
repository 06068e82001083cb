// RUN: -T ps_6_0 -E samples -Fo out
// RUN: -T ps_6_0 -E texels -Fo out

Texture2DArray<float2> layers;
TextureCube<float> shadow;
SamplerState filter;
SamplerComparisonState compare;

float4 samples(float3 uv : UV) : SV_Target {
  uint status;
  const float clamped = layers.SampleBias(filter, uv, 100, int2(1, -1), 2, status).y;
  return float4(clamped, CheckAccessFullyMapped(status), shadow.SampleCmpLevelZero(compare, uv, 0.5),
                layers.GatherGreen(filter, uv).w);
}

RWTexture2D<unorm float2> image;
RWBuffer<uint> list;
Texture2DMS<int, 4> multisampled;

void texels(uint2 at : AT) {
  uint width, height, count;
  multisampled.GetDimensions(width, height, count);
  image[at] = image[at].yx;
  list[count] = multisampled.Load(at, 3);
}
