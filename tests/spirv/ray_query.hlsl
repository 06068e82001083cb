// RUN: -T ps_6_5 -spirv -fspv-target-env=vulkan1.2 -Fo out
// RUN: -T ps_6_5 -spirv -fspv-target-env=vulkan1.2 -fspv-extension=SPV_KHR_multiview
RaytracingAccelerationStructure scene;

float4 main(float3 direction : DIRECTION) : SV_Target {
  RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
  const RayDesc ray = {float3(0, 0, 0), 0, direction, 100};
  query.TraceRayInline(scene, RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH, 0xff, ray);
  query.Proceed();
  return query.CommittedObjectToWorld3x4()[1];
}
