// RayQuery on Intel's ray units, which keep one traversal for each lane. Only Proceed touches that: it hands over
// what the shader has decided, and copies the hits out. Whatever the shader never reads is optimised away.
#pragma once

// Intel's built-ins, which kernel/intel/rays.cpp calls with the lane's query. A matrix is read by columns.
void intel_ray_query_init(ByteAddressBuffer scene, float3 origin, float3 direction, float t_min, float t_max, uint mask,
                          uint flags);
void intel_ray_query_start_traversal();
void intel_ray_query_sync();
void intel_ray_query_commit_potential_hit_override(float t, float2 barycentrics);
bool intel_is_traversal_done();
bool intel_has_committed_hit();
uint intel_get_hit_candidate(uint hit);
uint intel_get_hit_bvh_level(uint hit);
float intel_get_hit_distance(uint hit);
float2 intel_get_hit_barycentrics(uint hit);
bool intel_get_hit_front_face(uint hit);
uint intel_get_hit_geometry_id(uint hit);
uint intel_get_hit_primitive_id(uint hit);
uint intel_get_hit_instance_id(uint hit);
uint intel_get_hit_instance_user_id(uint hit);
float3 intel_get_hit_object_to_world(uint hit, uint column);
float3 intel_get_hit_world_to_object(uint hit, uint column);
float3 intel_get_ray_origin(uint level);
float3 intel_get_ray_direction(uint level);
uint64_t intel_get_rt_stack();
// Not Intel's: the eight bytes at an address.
uint64_t read_address(uint64_t address);

static const uint kCommittedHit = 0;
static const uint kPotentialHit = 1;
static const uint kProceduralCandidate = 1;
static const uint kIntelRayFlags = 0x3ff;  // They are HLSL's.

// What the next Proceed begins with.
enum Step { kFinished, kStart, kResume, kCommit };

struct Hit {
  uint status;
  float t;
  uint instance_index;
  uint instance_id;
  uint hit_group_contribution;
  uint geometry_index;
  uint primitive_index;
  float3x4 object_to_world;
  float3x4 world_to_object;
  float2 barycentrics;
  bool is_front;  // Of a box, whether it is opaque.
};

struct Query {
  uint fixed_flags;
  uint flags;
  uint mask;
  float t_min;
  float3 origin;
  float3 direction;
  float3 candidate_origin;  // These two are in the object's space.
  float3 candidate_direction;
  Step step;
  Hit candidate;
  Hit committed;
};

// No built-in gives it. On Xe HPC a hit takes 32 bytes of the stack, and the last eight lead to its instance.
uint hit_group_contribution(uint hit) {
  uint64_t instance = (read_address(intel_get_rt_stack() + 32 * hit + 24) & ((1ull << 42) - 1)) * 64;
  if (instance == 0) return 0;
  return (uint)(read_address(instance) >> 32) & 0xffffff;
}

#define MATRIX(getter, hit) transpose(float4x3(getter(hit, 0), getter(hit, 1), getter(hit, 2), getter(hit, 3)))

Hit read_hit(uint which, uint of_triangle, uint of_box) {
  Hit hit;
  hit.status = select(intel_get_hit_candidate(which) == kProceduralCandidate, of_box, of_triangle);
  hit.t = intel_get_hit_distance(which);
  hit.instance_index = intel_get_hit_instance_id(which);
  hit.instance_id = intel_get_hit_instance_user_id(which);
  hit.hit_group_contribution = hit_group_contribution(which);
  hit.geometry_index = intel_get_hit_geometry_id(which);
  hit.primitive_index = intel_get_hit_primitive_id(which);
  hit.object_to_world = MATRIX(intel_get_hit_object_to_world, which);
  hit.world_to_object = MATRIX(intel_get_hit_world_to_object, which);
  hit.barycentrics = intel_get_hit_barycentrics(which);
  hit.is_front = intel_get_hit_front_face(which);
  return hit;
}

// The hardware learns of it at the next traversal, but the shader sees it at once.
void commit(inout Query query, uint status, float t) {
  query.committed = query.candidate;
  query.committed.status = status;
  query.committed.t = t;
  if (query.step != kFinished) query.step = kCommit;
  if (query.flags & RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH) query.step = kFinished;
}

// The methods.

void query_abort(inout Query query) { query.step = kFinished; }

void query_allocate(inout Query query, uint flags) {
  query = (Query)0;
  query.fixed_flags = query.flags = flags;
}

void query_trace(inout Query query, ByteAddressBuffer scene, uint flags, uint mask, float3 origin, float t_min,
                 float3 direction, float t_max) {
  query_allocate(query, query.fixed_flags);
  query.flags |= flags;
  query.mask = mask & 0xff;
  query.t_min = t_min;
  query.origin = origin;
  query.direction = direction;
  query.committed.t = t_max;
  uint size;
  scene.GetDimensions(size);
  if (size != 0) query.step = kStart;  // Every ray misses a null scene.
}

void query_commit_triangle(inout Query query) { commit(query, COMMITTED_TRIANGLE_HIT, query.candidate.t); }

void query_commit_procedural(inout Query query, float t) {
  if (and(t >= query.t_min, t <= query.committed.t)) commit(query, COMMITTED_PROCEDURAL_PRIMITIVE_HIT, t);
}

bool query_proceed(inout Query query, ByteAddressBuffer scene) {
  if (query.step == kFinished) return false;
  if (query.step == kStart) {
    intel_ray_query_init(scene, query.origin, query.direction, query.t_min, query.committed.t, query.mask,
                         query.flags & kIntelRayFlags);
  }
  if (query.step == kCommit) intel_ray_query_commit_potential_hit_override(query.committed.t, query.committed.barycentrics);
  intel_ray_query_start_traversal();
  intel_ray_query_sync();
  if (intel_has_committed_hit()) query.committed = read_hit(kCommittedHit, COMMITTED_TRIANGLE_HIT, COMMITTED_PROCEDURAL_PRIMITIVE_HIT);
  query.step = kFinished;
  if (intel_is_traversal_done()) return false;
  query.step = kResume;
  query.candidate = read_hit(kPotentialHit, CANDIDATE_NON_OPAQUE_TRIANGLE, CANDIDATE_PROCEDURAL_PRIMITIVE);
  uint level = intel_get_hit_bvh_level(kPotentialHit);
  query.candidate_origin = intel_get_ray_origin(level);
  query.candidate_direction = intel_get_ray_direction(level);
  return true;
}

// The getters, named as the IR names them. The hardware keeps the object's ray only while it is in that object.

#define GETTER(Type, name, value)                                                    \
  Type query_##name(inout Query query, ByteAddressBuffer scene, bool is_committed) { \
    Hit hit = query.candidate;                                                       \
    if (is_committed) hit = query.committed;                                         \
    return value;                                                                    \
  }

GETTER(uint, flags, query.flags)
GETTER(float, t_min, query.t_min)
GETTER(float3, world_origin, query.origin)
GETTER(float3, world_direction, query.direction)
GETTER(uint, status, hit.status)
GETTER(float, t, hit.t)
GETTER(uint, instance_index, hit.instance_index)
GETTER(uint, instance_id, hit.instance_id)
GETTER(uint, hit_group_contribution, hit.hit_group_contribution)
GETTER(uint, geometry_index, hit.geometry_index)
GETTER(uint, primitive_index, hit.primitive_index)
GETTER(float3, object_origin, select(is_committed, mul(hit.world_to_object, float4(query.origin, 1)), query.candidate_origin))
GETTER(float3, object_direction, select(is_committed, mul((float3x3)hit.world_to_object, query.direction), query.candidate_direction))
GETTER(float3x4, object_to_world, hit.object_to_world)
GETTER(float3x4, world_to_object, hit.world_to_object)
GETTER(float2, barycentrics, hit.barycentrics)
GETTER(bool, front_face, hit.is_front)
GETTER(bool, procedural_non_opaque, !hit.is_front)
