// RUN: -T lib_6_3 -Fo out
// RUN: -T lib_6_7 -auto-binding-space 2 -exports launch -Fo out
struct [raypayload] Payload {
  float2x3 frame : read(caller) : write(anyhit, miss);
  bool is_hit : read(caller, anyhit) : write(caller, anyhit);
};
struct Sphere { float2 uv; };

RaytracingAccelerationStructure scene : register(t1);
RWTexture2D<float> images[2][2];

LocalRootSignature locals = {"SRV(t1)"};
SubobjectToExportsAssociation bound = {"locals", "launch;alpha_test"};
ProceduralPrimitiveHitGroup spheres = {"alpha_test", "", "intersect"};
RaytracingPipelineConfig1 pipeline = {1, RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES};

[shader("raygeneration")] void launch() {
  Payload payload;
  payload.is_hit = false;
  RayDesc ray = {0, 0, 0, 0.5, 0, 0, 1, 100};
  TraceRay(scene, RAY_FLAG_NONE, 0xff, 1, 2, 3, ray, payload);
  // By columns, this is the matrix's third component.
  images[1][NonUniformResourceIndex(DispatchRaysIndex().z)][DispatchRaysIndex().xy] = payload.frame[0][1];
}

void reject(inout Payload payload) {
  payload.is_hit = true;
  IgnoreHit();
}

[shader("anyhit")] void alpha_test(inout Payload payload, Sphere sphere) {
  if (sphere.uv.y > 0.5) reject(payload);
  payload.frame[1][2] = ObjectToWorld4x3()[3][1];
}

// A reported hit shortens the ray, so its length is read twice.
[shader("intersection")] void intersect() {
  Sphere sphere = {1, 2};
  if (ReportHit(RayTCurrent(), 7, sphere)) ReportHit(RayTCurrent(), 8, sphere);
}
