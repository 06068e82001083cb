// What the observing passes print, and what they refuse.
// RUN: -T cs_6_6 -list_instructions -trace_steps,UAVSize=256
// RUN: -T cs_6_6 -track_accesses,checkForDynamicIndexing
// RUN: -T cs_6_6 -track_accesses
// RUN: -T cs_6_6 -track_accesses,config=U0:1:2
// RUN: -T cs_6_6 -trace_steps,UAVSize=1000
// RUN: -T cs_6_6 -count_pixel_hits
// RUN: -T cs_6_6 -E print
// RUN: -T cs_6_6 -E print -buffer_printf
RWBuffer<float> results[2];

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  float table[2];
  table[1] = 2;
  table[id] = id;
  if (id != 0) results[id][0] = table[id / 2];
}

[numthreads(1, 1, 1)] void print(uint id : SV_GroupIndex) { printf("%u\tof %v2f\n", id, float2(1, 2)); }
