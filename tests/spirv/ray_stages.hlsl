// RUN: -T lib_6_5 -spirv -fspv-target-env=vulkan1.2 -Fo out
// RUN: -T lib_6_5 -spirv -fspv-extension=SPV_NV_ray_tracing -exports launch;alpha_test -Fo out
// RUN: -T lib_6_5 -spirv
// RUN: -T lib_6_5 -spirv -fspv-target-env=vulkan1.2 -D MISPLACED
struct Payload { float distance; bool is_hit; };
struct Sphere { float2 uv; };
struct Record { float radius; };

RaytracingAccelerationStructure scene;
RWTexture2D<float> image;
[[vk::shader_record_ext]] ConstantBuffer<Record> record;

[shader("raygeneration")] void launch() {
  Payload payload = {0, false};
  RayDesc ray = {0, 0, 0, 0.5, 0, 0, 1, 100};
  TraceRay(scene, RAY_FLAG_NONE, 0xff, 1, 2, 3, ray, payload);
  image[DispatchRaysIndex().xy] = payload.distance;
}

// The store must come before the shader ends, though both are in a callee.
void reject(inout Payload payload) {
  payload.is_hit = true;
  IgnoreHit();
}

[shader("anyhit")] void alpha_test(inout Payload payload, Sphere sphere) {
  if (sphere.uv.x > 0.5) reject(payload);
  payload.distance = RayTCurrent();
}

// A reported hit shortens the ray, so its length is read twice.
[shader("intersection")] void intersect() {
  Sphere sphere = {record.radius, ObjectToWorld3x4()[1][3]};
  ReportHit(RayTCurrent(), 7, sphere);
  image[uint2(0, 0)] = RayTCurrent();
#ifdef MISPLACED
  IgnoreHit();
#endif
}
