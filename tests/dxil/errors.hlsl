// RUN: -T vs_6_0 -E wrong_semantic
// RUN: -T ps_6_0 -E repeated_semantic
// RUN: -T vs_6_0 -E wrong_type
// RUN: -T vs_6_0 -E too_many_distances
// RUN: -T vs_6_0 -E unwritten_position
// RUN: -T vs_6_0 -E wrong_stage
// RUN: -T cs_6_0 -E too_many_threads
// RUN: -T cs_6_0 -E too_much_shared
// RUN: -T cs_6_6 -E no_quads
// RUN: -T cs_6_0 -E both_directions
// RUN: -T cs_6_0 -E uninitialized
// RUN: -T cs_6_6 -E both_directions -validator-version 1.5
float wrong_semantic() : SV_Target { return 0; }

void repeated_semantic(float a[2] : A0,
                       float b : a1) {}

float3 wrong_type() : SV_Position { return 0; }

void too_many_distances(out float4 a : SV_ClipDistance0, out float4 b : SV_ClipDistance1,
                        out float c : SV_CullDistance0) {
  a = b = c = 0;
}

void unwritten_position(out float4 position : SV_Position) { position.xy = 0; }

float wrong_stage(float x : X) : Y { return ddx(x); }

[numthreads(1, 1, 65)] void too_many_threads() {}

RWStructuredBuffer<float> results;
groupshared float big[8193];
[numthreads(1, 1, 1)] void too_much_shared(uint i : SV_GroupIndex) { results[0] = big[i]; }

[numthreads(3, 1, 1)] void no_quads(uint i : SV_GroupIndex) { results[i] = ddx(results[i]); }

[numthreads(1, 1, 1)] void both_directions() {
  results.IncrementCounter();
  results.DecrementCounter();
}

[numthreads(1, 1, 1)] void uninitialized() {
  float value;
  results[0] = value;
}
