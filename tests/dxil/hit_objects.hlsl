// RUN: -T lib_6_9 -disable-payload-qualifiers -Fo out
struct Payload { float shade; };
struct Attributes { float u; };
RaytracingAccelerationStructure scene;
reordercoherent RWStructuredBuffer<float> shades;

[shader("raygeneration")] void trace() {
  Payload payload = {0};
  dx::HitObject hit = dx::HitObject::TraceRay(scene, 0, 255, 0, 1, 0, (RayDesc)1, payload);
  if (hit.IsHit()) hit.SetShaderTableIndex(3);
  Barrier(UAV_MEMORY, REORDER_SCOPE);
  uint old_lane = WaveGetLaneIndex();
  dx::MaybeReorderThread(hit);
  dx::HitObject::Invoke(hit, payload);
  shades[old_lane - WaveGetLaneIndex()] = payload.shade;
}

using namespace dx;

[shader("raygeneration")] void query() {
  RayQuery<RAY_FLAG_FORCE_OMM_2_STATE, RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS> query;
  Attributes attributes = {2};
  HitObject::FromRayQuery(query, 7, attributes).GetAttributes(attributes);
  MaybeReorderThread(attributes.u, 1);
}
