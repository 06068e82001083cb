// Each group's running sum, for waves of any size.
StructuredBuffer<float> input : register(t0);
RWStructuredBuffer<float> output : register(u1);

groupshared float totals[64];

[numthreads(256, 1, 1)]
void main(uint id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
  uint wave = index / WaveGetLaneCount();
  float sum = WavePrefixSum(input[id]) + input[id];
  if (WaveGetLaneIndex() == WaveGetLaneCount() - 1) totals[wave] = sum;
  GroupMemoryBarrierWithGroupSync();
  for (uint before = 0; before < wave; ++before) sum += totals[before];
  output[id] = sum;
}
