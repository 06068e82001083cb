// RUN: -T ms_6_5 -E mesh -Fo out
// RUN: -T as_6_5 -E shared_payload -Fo out
// RUN: -T as_6_5 -E local_payload -Fo out
struct Payload {
  bool is_lit;
  uint count;
  float2x3 transform;
  uint meshlets[8];
};
struct Vertex {
  float4 position : SV_Position;
  float2 uv[2] : TEXCOORD;
};
struct Primitive {
  float shade : SHADE;
  bool is_culled : SV_CullPrimitive;
};

[numthreads(8, 1, 1)] [outputtopology("line")]
void mesh(uint thread : SV_GroupIndex, uint view : SV_ViewID, in payload Payload payload,
          out vertices Vertex points[8], out primitives Primitive faces[4], out indices uint2 lines[4]) {
  SetMeshOutputCounts(8, payload.count);
  points[thread].position = float4(payload.transform[1], view);
  points[thread].uv[thread & 1].y = payload.meshlets[thread];
  if (thread < 4) {
    lines[thread] = uint2(thread, thread + 1);
    faces[thread].shade = view;
    faces[thread].is_culled = !payload.is_lit;
  }
}

groupshared Payload g_payloads[2];

[numthreads(8, 1, 1)]
void shared_payload(uint thread : SV_GroupIndex) {
  uint slot;
  InterlockedAdd(g_payloads[1].count, 1, slot);
  g_payloads[1].meshlets[slot] = thread;
  DispatchMesh(g_payloads[1].count, 1, 1, g_payloads[1]);
}

[numthreads(1, 1, 1)]
void local_payload(uint group : SV_GroupID) {
  Payload payload;
  payload.is_lit = group > 2;
  payload.transform[1][2] = 0.5;
  DispatchMesh(1, 2, 3, payload);
}
