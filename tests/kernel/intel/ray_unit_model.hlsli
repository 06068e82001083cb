// ray_units.hlsl over a model of Intel's built-ins, beside the software traversal. The model has the habits that
// Intel's source shows: one traversal, commits that wait for the next one, and stale values wherever none is promised.

static RayQuery<0> unit;
static bool is_done;
static bool has_commit;
static float3 overrides;

RaytracingAccelerationStructure scene;
ByteAddressBuffer scene_bytes;
StructuredBuffer<float3> rays;
RWStructuredBuffer<float> from_software;
RWStructuredBuffer<float> from_hardware;

void intel_ray_query_init(ByteAddressBuffer, float3 origin, float3 direction, float t_min, float t_max, uint mask, uint flags) {
  RayDesc ray = {origin, t_min, direction, t_max};
  unit.TraceRayInline(scene, flags, mask, ray);
  has_commit = false;
}
void intel_ray_query_commit_potential_hit_override(float t, float2 barycentrics) {
  has_commit = true;
  overrides = float3(t, barycentrics);
}
void intel_ray_query_start_traversal() {
  if (!has_commit) return;
  has_commit = false;
  if (unit.CandidateType() == CANDIDATE_PROCEDURAL_PRIMITIVE) unit.CommitProceduralPrimitiveHit(overrides.x);
  else if (all(overrides == float3(unit.CandidateTriangleRayT(), unit.CandidateTriangleBarycentrics()))) unit.CommitNonOpaqueTriangleHit();
}
void intel_ray_query_sync() { is_done = !unit.Proceed(); }
bool intel_is_traversal_done() { return is_done; }
bool intel_has_committed_hit() { return unit.CommittedStatus() != COMMITTED_NOTHING; }

#define OF(hit, what) (hit == 0 ? unit.Committed##what() : unit.Candidate##what())
uint intel_get_hit_candidate(uint hit) {
  return hit == 0 ? unit.CommittedStatus() != COMMITTED_TRIANGLE_HIT : unit.CandidateType() == CANDIDATE_PROCEDURAL_PRIMITIVE;
}
uint intel_get_hit_bvh_level(uint hit) { return 1; }
float intel_get_hit_distance(uint hit) {
  return hit == 1 ? unit.CandidateTriangleRayT() : intel_has_committed_hit() ? unit.CommittedRayT() : 1.#INF;
}
float2 intel_get_hit_barycentrics(uint hit) { return OF(hit, TriangleBarycentrics); }
bool intel_get_hit_front_face(uint hit) {
  return hit == 1 && intel_get_hit_candidate(1) == 1 ? !unit.CandidateProceduralPrimitiveNonOpaque() : OF(hit, TriangleFrontFace);
}
uint intel_get_hit_geometry_id(uint hit) { return OF(hit, GeometryIndex); }
uint intel_get_hit_primitive_id(uint hit) { return OF(hit, PrimitiveIndex); }
uint intel_get_hit_instance_id(uint hit) { return OF(hit, InstanceIndex); }
uint intel_get_hit_instance_user_id(uint hit) { return OF(hit, InstanceID); }
float3 intel_get_hit_object_to_world(uint hit, uint column) { return OF(hit, ObjectToWorld4x3)[column]; }
float3 intel_get_hit_world_to_object(uint hit, uint column) { return OF(hit, WorldToObject4x3)[column]; }
float3 intel_get_ray_origin(uint level) { return level == 0 ? unit.WorldRayOrigin() : unit.CandidateObjectRayOrigin(); }
float3 intel_get_ray_direction(uint level) { return level == 0 ? unit.WorldRayDirection() : unit.CandidateObjectRayDirection(); }

// The committed hit's instance is at 64 and the potential one's at 128, with other fields beside those that count.
uint64_t intel_get_rt_stack() { return 4096; }
uint64_t read_address(uint64_t address) {
  if (address == 4096 + 24 || address == 4096 + 56) return 0xabcull << 42 | (address == 4096 + 24 ? 1 : 2);
  if (address != 64 && address != 128) return ~0ull;
  return (uint64_t)(0xe0000000 | OF(address / 128, InstanceContributionToHitGroupIndex)) << 32 | 0x12345678;
}

// Each RayQuery method that the walk calls, as the linker would turn it into a call.
struct Hardware {
  Query query;

  void TraceRayInline(RaytracingAccelerationStructure, uint flags, uint mask, RayDesc ray) {
    query_allocate(query, 0);
    query_trace(query, scene_bytes, flags, mask, ray.Origin, ray.TMin, ray.Direction, ray.TMax);
  }
  bool Proceed() { return query_proceed(query, scene_bytes); }
  void Abort() { query_abort(query); }
  void CommitNonOpaqueTriangleHit() { query_commit_triangle(query); }
  void CommitProceduralPrimitiveHit(float t) { query_commit_procedural(query, t); }

#define GET(Type, Method, name, is_committed) Type Method() { return query_##name(query, scene_bytes, is_committed); }
#define BOTH(Type, What, name) GET(Type, Candidate##What, name, false) GET(Type, Committed##What, name, true)
  GET(uint, RayFlags, flags, false)
  GET(float, RayTMin, t_min, false)
  GET(float3, WorldRayOrigin, world_origin, false)
  GET(float3, WorldRayDirection, world_direction, false)
  GET(uint, CandidateType, status, false)
  GET(uint, CommittedStatus, status, true)
  GET(float, CandidateTriangleRayT, t, false)
  GET(float, CommittedRayT, t, true)
  GET(bool, CandidateProceduralPrimitiveNonOpaque, procedural_non_opaque, false)
  BOTH(uint, InstanceIndex, instance_index)
  BOTH(uint, InstanceID, instance_id)
  BOTH(uint, InstanceContributionToHitGroupIndex, hit_group_contribution)
  BOTH(uint, GeometryIndex, geometry_index)
  BOTH(uint, PrimitiveIndex, primitive_index)
  BOTH(float3, ObjectRayOrigin, object_origin)
  BOTH(float3, ObjectRayDirection, object_direction)
  BOTH(float3x4, ObjectToWorld3x4, object_to_world)
  BOTH(float3x4, WorldToObject3x4, world_to_object)
  BOTH(float2, TriangleBarycentrics, barycentrics)
  BOTH(bool, TriangleFrontFace, front_face)
};

float mixed(float3 v) { return dot(v, float3(1, 2, 3)); }
float mixed(float3x4 m) { return mixed(mul(m, float4(1, -2, 3, 5))); }

#define PLACE(Which)                                                                                            \
  (query.Which##InstanceIndex() + 3.0 * query.Which##InstanceID() + query.Which##InstanceContributionToHitGroupIndex() + \
   5.0 * query.Which##GeometryIndex() + 0.25 * query.Which##PrimitiveIndex() + mixed(query.Which##ObjectRayOrigin()) +   \
   2 * mixed(query.Which##ObjectRayDirection()) + mixed(query.Which##ObjectToWorld3x4()) + 2 * mixed(query.Which##WorldToObject3x4()))
#define SURFACE(Which) mixed(float3(query.Which##TriangleBarycentrics(), query.Which##TriangleFrontFace()))

// Writes the count of candidates, a sum over them, the status, the distance, and a sum for the committed hit.
template <typename AnyQuery>
void walk(inout AnyQuery query, uint id, RWStructuredBuffer<float> results) {
  RayDesc ray = {rays[2 * id], 0.125, rays[2 * id + 1], 50};
  query.TraceRayInline(scene, id % 4 == 0 ? RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH : 0, 0x7ff, ray);
  float count = 0;
  float sum = query.RayFlags() + query.RayTMin() + mixed(query.WorldRayOrigin()) + 2 * mixed(query.WorldRayDirection());
  while (query.Proceed()) {
    ++count;
    sum += PLACE(Candidate);
    if (query.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE) {
      sum += SURFACE(Candidate) + query.CandidateTriangleRayT();
      if (query.CandidatePrimitiveIndex() % 3 != 0) query.CommitNonOpaqueTriangleHit();
    } else {
      sum += query.CandidateProceduralPrimitiveNonOpaque();
      query.CommitProceduralPrimitiveHit(query.CandidatePrimitiveIndex() % 4);
      query.CommitProceduralPrimitiveHit(60);
    }
    sum += query.CommittedRayT() + query.CommittedStatus();
    if (id % 4 == 1 && count == 2) query.Abort();
  }
  results[5 * id] = count;
  results[5 * id + 1] = sum;
  results[5 * id + 2] = query.CommittedStatus();
  results[5 * id + 3] = query.CommittedRayT();
  if (query.CommittedStatus() != COMMITTED_NOTHING) results[5 * id + 4] = PLACE(Committed);
  if (query.CommittedStatus() == COMMITTED_TRIANGLE_HIT) results[5 * id + 4] += SURFACE(Committed);
}

[numthreads(4, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  RayQuery<0> software;
  walk(software, id, from_software);
  Hardware hardware;
  walk(hardware, id, from_hardware);
}
