// Whether a ray, leaving a grid of points in a random direction, meets a landscape.
StructuredBuffer<float> input : register(t0);
RWStructuredBuffer<float> output : register(u1);
RaytracingAccelerationStructure scene : register(t4);

[numthreads(256, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
  RayDesc ray;
  ray.Origin = float3((id % 256 + 0.5) / 256, 0.03, (id / 256 + 0.5) / 256);
  ray.Direction = float3(input[3 * id] - 0.5, 0.25 * input[3 * id + 1], input[3 * id + 2] - 0.5);
  ray.TMin = 0;
  ray.TMax = 1;
  RayQuery<RAY_FLAG_FORCE_OPAQUE | RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES | RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH> query;
  query.TraceRayInline(scene, RAY_FLAG_NONE, 0xff, ray);
  query.Proceed();
  output[id] = query.CommittedStatus() == COMMITTED_TRIANGLE_HIT;
}
