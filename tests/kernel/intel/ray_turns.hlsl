// RUN: -T cs_6_6 --target intel --device pvc --hardware-rays -E nested
// RUN: -T cs_6_6 --target intel --device pvc --hardware-rays -E alternating

RaytracingAccelerationStructure scene;
RWStructuredBuffer<float> results;
static const RayDesc ray = {0, 0, 0, 0, 0, 0, 1, 9};

[noinline] bool is_shadowed() {
  RayQuery<0> shadow;
  shadow.TraceRayInline(scene, 0, 1, ray);
  return shadow.Proceed();
}

[numthreads(1, 1, 1)] void nested() {
  RayQuery<0> query;
  query.TraceRayInline(scene, 0, 1, ray);
  while (query.Proceed()) {
    if (is_shadowed()) query.CommitNonOpaqueTriangleHit();
  }
}

[numthreads(1, 1, 1)] void alternating() {
  RayQuery<0> a, b;
  a.TraceRayInline(scene, 0, 1, ray);
  b.TraceRayInline(scene, 0, 2, ray);
  a.Proceed();
  if (results[0] > 0) b.Proceed();
  a.Proceed();
}
