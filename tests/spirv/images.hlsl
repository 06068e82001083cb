// RUN: -T ps_6_0 -E samples -spirv -Fo out
// RUN: -T cs_6_0 -E writes -spirv -Fo out
// RUN: -T cs_6_0 -E writes -spirv -fspv-target-env=vulkan1.2 -fspv-use-vulkan-memory-model -Fo out
Texture2D<float> depths[2][3];
SamplerState nearest;
SamplerComparisonState less;

float samples(float2 uv : UV, nointerpolation int2 at : AT) : SV_Target {
  uint status;
  const float sparse = depths[at.x][1].Sample(nearest, uv, int2(-1, 0), 2, status);
  return CheckAccessFullyMapped(status) ? sparse : depths[1][2].GatherCmp(less, uv, 0.5, at).w;
}

globallycoherent RWTexture1D<uint> counts;
RWTexture1D<float3> colours;

[numthreads(8, 1, 1)]
void writes(uint i : SV_GroupIndex) {
  InterlockedMax(counts[0], i);
  DeviceMemoryBarrierWithGroupSync();
  colours[i] = counts[0];
}
