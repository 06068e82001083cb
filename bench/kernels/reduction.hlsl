// Each group's sum, by a tree in groupshared memory.
StructuredBuffer<float> input : register(t0);
RWStructuredBuffer<float> output : register(u1);

groupshared float partial[256];

[numthreads(256, 1, 1)]
void main(uint id : SV_DispatchThreadID, uint index : SV_GroupIndex, uint group : SV_GroupID) {
  partial[index] = input[id];
  GroupMemoryBarrierWithGroupSync();
  for (uint distance = 128; distance != 0; distance /= 2) {
    if (index < distance) partial[index] += partial[index + distance];
    GroupMemoryBarrierWithGroupSync();
  }
  if (index == 0) output[group] = partial[0];
}
