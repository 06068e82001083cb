// RUN: -T ms_6_5 --emit-ir
// RUN: -T ms_6_5 --emit-ir=final
// RUN: -T ms_6_5 -E mismatched
// RUN: -T ms_6_5 -E wrong_indices
// RUN: -T ms_6_5 -E dispatches
struct Layer { float weight : WEIGHT; };
struct Vertex { float size : SIZE; Layer layers[2]; };
#define MESH [numthreads(4, 1, 1)] [outputtopology("triangle")]

// The array is passed in place, so one thread writes only its own vertex.
void write_weight(out Vertex points[4], uint i) { points[i].layers[1].weight = 0.5; }

MESH void main(uint thread : SV_GroupIndex, out vertices Vertex points[4]) {
  SetMeshOutputCounts(4, 0);
  write_weight(points, thread);
}

MESH void mismatched(out indices uint3 faces[2], out primitives Layer layers[3]) {}
MESH void wrong_indices(out indices uint2 faces[2]) {}
MESH void dispatches() { DispatchMesh(1, 1, 1, (Layer)0); }
