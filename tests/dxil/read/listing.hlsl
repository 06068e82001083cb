// RUN: -T ps_6_6 -E shade -Fc out.txt
// RUN: -T cs_6_2 -E count -enable-16bit-types -Qstrip_reflect -Fc out.txt
// RUN: -dumpbin
struct Light {
  float3 position;
  row_major float2x3 frame;
};
cbuffer Scene : register(b1) {
  float4 tint;
  Light lights[2];
};
StructuredBuffer<Light> more_lights;
Texture2D<float4> images[] : register(t4, space1);
SamplerState smooth;

float shade(float2 uv : TEXCOORD3, nointerpolation uint index : INDEX) : SV_Depth {
  float sum = tint.x * 0.1;
  [loop] for (uint i = 0; i < index; ++i) sum += more_lights[i].position.y;
  return sum * images[index].Sample(smooth, uv).r;
}

RWStructuredBuffer<half> results;
groupshared uint total;
static const half weights[] = {0.5, 0.25, 0.125};

[numthreads(8, 1, 1)]
void count(uint thread : SV_GroupIndex) {
  InterlockedAdd(total, thread);
  GroupMemoryBarrierWithGroupSync();
  switch (total) {
    case 1:
    case 2: results[thread] = weights[thread];
  }
}
