// Each group's histogram.
StructuredBuffer<float> input : register(t0);
RWStructuredBuffer<float> output : register(u1);

groupshared uint bins[256];

[numthreads(256, 1, 1)]
void main(uint id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
  bins[index] = 0;
  GroupMemoryBarrierWithGroupSync();
  InterlockedAdd(bins[(uint)(input[id] * 256)], 1);
  GroupMemoryBarrierWithGroupSync();
  output[id] = bins[index];
}
