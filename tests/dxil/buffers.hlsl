// RUN: -T cs_6_2 -E used_components -Fo out
// RUN: -T cs_6_2 -E matrices -Fo out
// RUN: -T cs_6_0 -E wide -Fo out
// RUN: -T cs_6_3 -E wide -Fo out
// RUN: -T cs_6_0 -E atomics -Fo out
struct Particle {
  float4 position;
  float2x3 frame;
  min16int age;
};
RWStructuredBuffer<Particle> particles;
RWByteAddressBuffer raw;

[numthreads(1, 1, 1)] void used_components(uint i : SV_GroupIndex) {
  const float4 position = particles[i].position;
  particles[i].age = (min16int)(position.y + position.z);
}

// Memory holds columns, so each of those is one load and one store.
[numthreads(1, 1, 1)] void matrices(uint i : SV_GroupIndex) { particles[i].frame = particles[0].frame; }

[numthreads(1, 1, 1)] void wide(uint i : SV_GroupIndex) { raw.Store(i, raw.Load<double>(i + 8) * 2); }

groupshared uint counts[4];
AppendStructuredBuffer<uint> found;

[numthreads(4, 1, 1)] void atomics(uint i : SV_GroupIndex) {
  uint old;
  InterlockedMax(counts[i], 3);
  InterlockedCompareExchange(counts[2], 3, i, old);
  GroupMemoryBarrierWithGroupSync();
  raw.InterlockedAdd(8, old, old);
  found.Append(old);
}
