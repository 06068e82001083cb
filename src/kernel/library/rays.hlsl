// RayQuery. Each lane walks the trees with its own stack, and stops wherever the shader has to decide.
#pragma once

#include "layout.h"

static const float kLeastSlope = 1e-20;    // Keeps a box test free of infinities.
static const float kBoxSlack = 1.0000005;  // Covers its rounding, when the ray starts far away.

struct Ray {
  float3 origin;
  float3 direction;
};

// The ray reaches the plane at coordinate `c` when t is `c * scale + bias`.
struct Slabs {
  float3 scale;
  float3 bias;
};

struct Hit {
  uint status;
  float t;
  uint instance;   // These two are offsets.
  uint primitive;
  float2 barycentrics;
  bool is_front;
  bool is_opaque;
};

// What changes only between trees lies under the stack, in memory. In registers, every branch of the walk would have to
// merge it, which slows both the walk and its compilation.
static const uint kSlabsSlot = 0;  // For the grid of the tree that `next` is in.
static const uint kObjectRaySlot = 6;
static const uint kInstanceSlot = 12;
static const uint kInstanceFlagsSlot = 13;
static const uint kStackSlot = 14;

struct Query {
  uint fixed_flags;
  uint flags;
  uint mask;
  float t_min;
  Ray world_ray;
  uint next;
  uint depth;
  Hit candidate;
  Hit committed;
  uint memory[kStackSlot + 2 * kDeepestTree + 1];

  // `Pair` is a Ray or Slabs.
  template <typename Pair>
  void save(uint slot, Pair pair) {
    float items[6] = {pair};
    [unroll] for (uint i = 0; i < 6; ++i) memory[slot + i] = asuint(items[i]);
  }
  template <typename Pair>
  Pair saved(uint slot) {
    float items[6];
    [unroll] for (uint i = 0; i < 6; ++i) items[i] = asfloat(memory[slot + i]);
    return (Pair)items;
  }
};

float3 lesser(float3 a, float3 b) { return select(a < b, a, b); }
float3 greater(float3 a, float3 b) { return select(a > b, a, b); }
float lesser(float a, float b) { return select(a < b, a, b); }
float greater(float a, float b) { return select(a > b, a, b); }

Slabs slabs_of(float3 origin, float3 direction) {
  Slabs slabs;
  slabs.scale = 1 / select(abs(direction) < kLeastSlope, kLeastSlope, direction);
  slabs.bias = -origin * slabs.scale;
  return slabs;
}

Slabs slabs_in(Tree tree, Ray ray) {
  return slabs_of((ray.origin - (float3)tree.grid_origin) * tree.cells_per_unit, ray.direction * tree.cells_per_unit);
}

// Whether the ray is ever between all three pairs of planes, which it meets at `a` and `b`.
bool overlaps(float3 a, float3 b, float t_min, float t_max, out float entry) {
  float3 entries = lesser(a, b);
  float3 exits = greater(a, b);
  entry = greater(greater(entries.x, entries.y), greater(entries.z, t_min));
  return entry <= lesser(lesser(lesser(exits.x, exits.y), exits.z) * kBoxSlack, t_max);
}

Ray in_object_space(PlacedTree placed, Ray ray) {
  float3x4 transform = (float3x4)placed.world_to_object;
  Ray result = {mul(transform, float4(ray.origin, 1)), mul((float3x3)transform, ray.direction)};
  return result;
}

// The steps of a walk.

void push(inout Query query, uint link) { query.memory[kStackSlot + query.depth++] = link; }

bool reaches(inout Query query, uint3 bounds, out float entry) {
  Slabs slabs = query.saved<Slabs>(kSlabsSlot);
  float3 low = (int3)(bounds & 0xffff) * slabs.scale + slabs.bias;
  float3 high = (int3)(bounds >> 16) * slabs.scale + slabs.bias;
  return overlaps(low, high, query.t_min, query.committed.t, entry);
}

// Goes to the nearer child that the ray reaches, and leaves the other for later.
void descend(inout Query query, ByteAddressBuffer scene, uint offset) {
  Node node = {scene.Load4(offset), scene.Load4(offset + 16)};  // Far cheaper than eight gathers.
  float2 entries;
  bool2 is_reached;
  [unroll] for (uint i = 0; i < 2; ++i) is_reached[i] = reaches(query, (uint3)node.bounds[i], entries[i]);
  bool is_swapped = and(is_reached.y, or(!is_reached.x, entries.y < entries.x));
  query.next = select(any(is_reached), select(is_swapped, node.children[1], node.children[0]), 0);
  if (all(is_reached)) push(query, select(is_swapped, node.children[0], node.children[1]));
}

void enter_instance(inout Query query, ByteAddressBuffer scene, uint offset) {
  PlacedTree placed = scene.Load<PlacedTree>(offset);
  if ((placed.mask & query.mask) == 0) return;
  if (query.depth != 0) push(query, kWorldLink);
  Ray ray = in_object_space(placed, query.world_ray);
  query.memory[kInstanceSlot] = offset;
  query.memory[kInstanceFlagsSlot] = placed.flags;
  query.save(kObjectRaySlot, ray);
  query.save(kSlabsSlot, slabs_in(placed.tree, ray));
  query.next = placed.tree.root;
}

// Two triangles compute their shared edge's value from the same sum and difference, so no ray slips between them.
float edge_side(float3 from, float3 to, float3 direction) { return dot(cross(to - from, to + from), direction); }

bool hits_triangle(inout Query query, Primitive primitive) {
  Ray ray = query.saved<Ray>(kObjectRaySlot);
  float3 a = (float3)primitive.points[0];
  float3 b = (float3)primitive.points[1];
  float3 c = (float3)primitive.points[2];
  float3 normal = cross(b - a, c - a);
  a -= ray.origin;
  b -= ray.origin;
  c -= ray.origin;
  float3 sides = float3(edge_side(b, c, ray.direction), edge_side(c, a, ray.direction), edge_side(a, b, ray.direction));
  float facing = dot(normal, ray.direction);
  float t = dot(normal, a) / facing;
  float area = sides.x + sides.y + sides.z;
  uint instance_flags = query.memory[kInstanceFlagsSlot];
  bool is_front = (facing < 0) != ((instance_flags & kInstanceCounterclockwise) != 0);
  uint culled_by = select(is_front, RAY_FLAG_CULL_FRONT_FACING_TRIANGLES, RAY_FLAG_CULL_BACK_FACING_TRIANGLES);
  bool is_kept = or((query.flags & culled_by) == 0, (instance_flags & kInstanceCullDisable) != 0);
  query.candidate.t = t;
  query.candidate.barycentrics = sides.yz / area;
  query.candidate.is_front = is_front;
  bool is_inside = and(or(all(sides >= 0), all(sides <= 0)), area != 0);
  return all(bool4(is_inside, is_kept, t > query.t_min, t < query.committed.t));
}

bool hits_box(inout Query query, Primitive primitive) {
  Ray ray = query.saved<Ray>(kObjectRaySlot);
  float3 low = (float3)primitive.points[0] - ray.origin;
  float3 high = (float3)primitive.points[1] - ray.origin;
  float3 scale = slabs_of(0, ray.direction).scale;
  float entry;
  // A ray that runs along a face never leaves by it.
  float3 exits = select(and(high == 0, ray.direction == 0), query.committed.t, high * scale);
  return overlaps(low * scale, exits, query.t_min, query.committed.t, entry);
}

bool is_opaque(inout Query query, Primitive primitive) {
  uint forced_by_ray = query.flags & (RAY_FLAG_FORCE_OPAQUE | RAY_FLAG_FORCE_NON_OPAQUE);
  uint forced_by_instance = query.memory[kInstanceFlagsSlot] & (kInstanceForceOpaque | kInstanceForceNonOpaque);
  return select(forced_by_ray != 0, forced_by_ray == RAY_FLAG_FORCE_OPAQUE,
                select(forced_by_instance != 0, forced_by_instance == kInstanceForceOpaque, primitive.is_opaque != 0));
}

void query_abort(inout Query query) {
  query.next = 0;
  query.depth = 0;
}

Hit candidate_of(inout Query query) {
  Hit hit = query.candidate;
  hit.instance = query.memory[kInstanceSlot];
  return hit;
}

void commit(inout Query query, uint status, float t) {
  query.committed = candidate_of(query);
  query.committed.status = status;
  query.committed.t = t;
  if (query.flags & RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH) query_abort(query);
}

void query_commit_triangle(inout Query query) { commit(query, COMMITTED_TRIANGLE_HIT, query.candidate.t); }

void query_commit_procedural(inout Query query, float t) {
  if (and(t >= query.t_min, t <= query.committed.t)) commit(query, COMMITTED_PROCEDURAL_PRIMITIVE_HIT, t);
}

// Gives whether it is a candidate for the shader.
bool visit_primitive(inout Query query, ByteAddressBuffer scene, uint offset, bool is_box) {
  Primitive primitive = scene.Load<Primitive>(offset);
  bool opaque = is_opaque(query, primitive);
  uint skipped_by = select(is_box, RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES, RAY_FLAG_SKIP_TRIANGLES) |
                    select(opaque, RAY_FLAG_CULL_OPAQUE, RAY_FLAG_CULL_NON_OPAQUE);
  if (query.flags & skipped_by) return false;
  query.candidate.status = select(is_box, CANDIDATE_PROCEDURAL_PRIMITIVE, CANDIDATE_NON_OPAQUE_TRIANGLE);
  query.candidate.primitive = offset;
  query.candidate.is_opaque = opaque;
  if (is_box) return !(query.flags & RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES) && hits_box(query, primitive);
  if (!hits_triangle(query, primitive)) return false;
  if (opaque) query_commit_triangle(query);
  return !opaque;
}

// The methods.

void query_allocate(inout Query query, uint flags) {
  query_abort(query);
  query.fixed_flags = query.flags = flags;
  query.mask = 0;
  query.t_min = 0;
  query.world_ray = (Ray)0;
  query.candidate = query.committed = (Hit)0;
}

void query_trace(inout Query query, ByteAddressBuffer scene, uint flags, uint mask, float3 origin, float t_min,
                 float3 direction, float t_max) {
  query_allocate(query, query.fixed_flags);
  query.flags |= flags;
  query.mask = mask;
  query.t_min = t_min;
  query.world_ray.origin = origin;
  query.world_ray.direction = direction;
  query.committed.t = t_max;
  Tree tree = scene.Load<Tree>(0);
  query.save(kSlabsSlot, slabs_in(tree, query.world_ray));
  query.next = tree.root;
}

bool query_proceed(inout Query query, ByteAddressBuffer scene) {
  bool has_candidate = false;
  [loop] while (and(query.next != 0, !has_candidate)) {
    uint kind = query.next & kLinkKindBits;
    uint offset = query.next - kind;
    query.next = 0;
    if (kind == kNodeLink) descend(query, scene, offset);
    if (kind - kTriangleLink <= kBoxLink - kTriangleLink) has_candidate = visit_primitive(query, scene, offset, kind == kBoxLink);
    if (kind == kInstanceLink) enter_instance(query, scene, offset);
    if (kind == kWorldLink) query.save(kSlabsSlot, slabs_in(scene.Load<Tree>(0), query.world_ray));
    if (and(query.next == 0, query.depth != 0)) query.next = query.memory[kStackSlot + --query.depth];
  }
  return has_candidate;
}

// The getters, named as the IR names them.

Hit hit_of(inout Query query, bool is_committed) {
  if (is_committed) return query.committed;
  return candidate_of(query);
}

Ray object_ray_of(inout Query query, PlacedTree placed, bool is_committed) {
  if (is_committed) return in_object_space(placed, query.world_ray);
  return query.saved<Ray>(kObjectRaySlot);
}

#define GETTER(Type, name, value)                                              \
  Type query_##name(inout Query query, ByteAddressBuffer scene, bool is_committed) { \
    Hit hit = hit_of(query, is_committed);                                      \
    PlacedTree placed = scene.Load<PlacedTree>(hit.instance);                   \
    Primitive primitive = scene.Load<Primitive>(hit.primitive);                 \
    return value;                                                              \
  }

GETTER(uint, flags, query.flags)
GETTER(float, t_min, query.t_min)
GETTER(float3, world_origin, query.world_ray.origin)
GETTER(float3, world_direction, query.world_ray.direction)
GETTER(uint, status, hit.status)
GETTER(float, t, hit.t)
GETTER(uint, instance_index, placed.index)
GETTER(uint, instance_id, placed.id)
GETTER(uint, hit_group_contribution, placed.hit_group_contribution)
GETTER(uint, geometry_index, primitive.geometry_index)
GETTER(uint, primitive_index, primitive.primitive_index)
GETTER(float3, object_origin, object_ray_of(query, placed, is_committed).origin)
GETTER(float3, object_direction, object_ray_of(query, placed, is_committed).direction)
GETTER(float3x4, object_to_world, (float3x4)placed.object_to_world)
GETTER(float3x4, world_to_object, (float3x4)placed.world_to_object)
GETTER(float2, barycentrics, hit.barycentrics)
GETTER(bool, front_face, hit.is_front)
GETTER(bool, procedural_non_opaque, !hit.is_opaque)
