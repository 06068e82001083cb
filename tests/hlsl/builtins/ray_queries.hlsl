// RUN: -T ps_6_5 --emit-ir

RaytracingAccelerationStructure scene;

float3 main() : SV_Target {
  const RayDesc ray = {1, 2, 3, 4, 5, 6, 7, 8};
  RayQuery<RAY_FLAG_CULL_OPAQUE> query;
  query.TraceRayInline(scene, RAY_FLAG_SKIP_TRIANGLES, 0xff, ray);
  if (query.Proceed()) query.CommitProceduralPrimitiveHit(query.CandidateObjectRayOrigin().x);
  return query.CommittedWorldToObject4x3()[3];
}
