// RUN: -T ms_6_5 -E mesh -spirv -fspv-target-env=vulkan1.2 -Fo out
// RUN: -T as_6_5 -E task -spirv -fspv-target-env=vulkan1.2 -Fo out
// RUN: -T ms_6_5 -E mesh -spirv -Fo out
// RUN: -T as_6_5 -E task -spirv -Fo out
// RUN: -T as_6_5 -E local_payload -spirv
// RUN: -T ms_6_5 -E misplaced -spirv
// RUN: -T ms_6_5 -E needs_ext -spirv
struct Range { int first; uint count; };
struct Payload { float scale; Range range; };
struct Vertex { float4 position : SV_Position; };
struct Primitive { uint material : MATERIAL; };

[numthreads(2, 1, 1)] [outputtopology("line")]
void mesh(uint thread : SV_GroupIndex, in payload Payload payload, out vertices Vertex points[2],
          out primitives Primitive faces[1], out indices uint2 lines[1]) {
  SetMeshOutputCounts(2, payload.range.count);
  points[thread].position = payload.scale;
  points[thread].position.y *= -1;
  faces[0].material = payload.range.first;
  lines[0] = uint2(0, 1);
}

groupshared Payload g_payload;

[numthreads(1, 1, 1)] void task(uint group : SV_GroupID) {
  g_payload.range.count = group;
  if (group > 4) {
    DispatchMesh(2, 3, group, g_payload);
  } else {
    DispatchMesh(0, 0, 0, g_payload);
  }
}

[numthreads(1, 1, 1)] void local_payload() { DispatchMesh(1, 1, 1, (Payload)0); }

[numthreads(1, 1, 1)] [outputtopology("point")]
void misplaced(out vertices Primitive points[1], out primitives Vertex faces[1], out indices uint ids[1]) {}

struct Flagged { bool is_lit; };
[numthreads(4, 1, 1)] [outputtopology("point")]
void needs_ext(uint i : SV_GroupIndex, in payload Flagged flags, out vertices Vertex points[4], out indices uint ids[4]) {
  points[i].position = ddx(float(i));
}
