cbuffer Constants { uint first; uint2 packed; uint3 moved; uint spaced[2]; uint last; };
RWStructuredBuffer<uint2> results[2];
groupshared uint mirror[100];

[numthreads(100, 1, 1)]
void main(uint id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
  uint history[400];
  [loop] for (uint i = 0; i < 400; ++i) history[i] = id + i;
  mirror[99 - index] = history[first];
  GroupMemoryBarrierWithGroupSync();
  results[1][id] = uint2(mirror[index], moved.z + last);
}
