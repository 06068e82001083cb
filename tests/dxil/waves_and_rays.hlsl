// RUN: -T cs_6_5 -E waves -Fo out
// RUN: -T cs_6_5 -E rays -Fo out
RWStructuredBuffer<int4> results;

[numthreads(32, 1, 1)] void waves(uint i : SV_GroupIndex) {
  results[i] = int4(WaveActiveMin((int)i), WaveActiveMax(i), WaveMultiPrefixProduct(i, WaveMatch(i)),
                    WaveActiveBitXor(i));
}

RaytracingAccelerationStructure scene;

[numthreads(1, 1, 1)] void rays() {
  RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
  const RayDesc ray = {1, 2, 3, 0.5, 4, 5, 6, 100};
  query.TraceRayInline(scene, 0, 0xff, ray);
  query.Proceed();
  results[0].xy = float2(query.CommittedObjectToWorld3x4()[1][3], query.CandidateTriangleBarycentrics().y);
}
