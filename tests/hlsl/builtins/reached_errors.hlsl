// These are faults only in code that the entry point reaches.
// RUN: -T cs_6_0 -E harmless
// RUN: -T cs_6_0 -E faulty

RWStructuredBuffer<uint4> results;

void misuse(uint id) {
  uint local = 0;
  InterlockedAdd(local, 1);
  results[0] = WaveMatch(id);
  results[1].xyz = AddUint64(id.xxx, id.xxx);
  results[2].xyz = DispatchRaysIndex();
}

[numthreads(1, 1, 1)] void harmless() {}
[numthreads(1, 1, 1)] void faulty(uint id : SV_GroupIndex) { misuse(id); }
