// RUN: -T lib_6_6 -Fo out
// RUN: -T lib_6_6 -validator-version 1.6 -Fo out
struct Shared { uint first; };
struct Vertex { float4 position : SV_Position; };
groupshared Shared shared_payload;

[shader("amplification")] [numthreads(1, 1, 1)]
void amplify() {
  shared_payload.first = 1;
  DispatchMesh(1, 1, 1, shared_payload);
}

[shader("mesh")] [numthreads(1, 1, 1)] [outputtopology("line")]
void mesh(in payload Shared given, out vertices Vertex points[2]) {
  SetMeshOutputCounts(2, 0);
  points[0].position = given.first;
}
