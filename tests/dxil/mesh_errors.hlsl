// RUN: -T ms_6_5 -E uncounted
// RUN: -T ms_6_5 -E counted_twice
// RUN: -T ms_6_5 -E reads_output
// RUN: -T ms_6_5 -E partial_indices
// RUN: -T ms_6_5 -E oversized
// RUN: -T ms_6_5 -E interpolated
// RUN: -T as_6_5 -E may_not_dispatch
// RUN: -T as_6_5 -E never_dispatches
// RUN: -T as_6_5 -E crowded
// RUN: -T ms_6_6 -E derives -validator-version 1.7
#define MESH [numthreads(4, 1, 1)] [outputtopology("triangle")]

MESH void uncounted(uint i : SV_GroupIndex, out indices uint3 faces[4]) {
  if (i == 0) SetMeshOutputCounts(0, 4);
  faces[i] = i;
}

MESH void counted_twice() {
  SetMeshOutputCounts(0, 0);
  SetMeshOutputCounts(1, 1);
}

MESH void reads_output(out vertices float sizes[4] : SIZE) {
  SetMeshOutputCounts(4, 0);
  sizes[0] += 1;
}

MESH void partial_indices(out indices uint3 faces[4]) {
  SetMeshOutputCounts(0, 4);
  faces[0].xy = 1;
}

struct Wide { float4 rows[9] : ROW; };
MESH void oversized(out vertices Wide points[256]) {}

struct Smooth { linear float shade : SHADE; };
MESH void interpolated(out primitives Smooth faces[4]) {}

struct Payload { uint id; };
groupshared Payload g_payload;

[numthreads(4, 1, 1)] void may_not_dispatch(uint group : SV_GroupID) {
  if (group > 3) return;
  DispatchMesh(1, 1, 1, g_payload);
}

[numthreads(4, 1, 1)] void never_dispatches() {}
[numthreads(256, 1, 1)] void crowded() {}

MESH void derives(uint i : SV_GroupIndex) { SetMeshOutputCounts(ddx(float(i)), 0); }
