#include <embree3/rtcore.h>

#include <cmath>
#include <cstring>

#include "base/format.h"
#include "kernel/library/layout.h"
#include "kernel/library/scene.h"
#include "tests/kernel/shader.h"

namespace sheen::testing {
namespace {

using namespace kernel::library;

constexpr float kFar = 100;

class Dice {
 public:
  float next(float range) {
    state_ = state_ * 1664525 + 1013904223;
    return (static_cast<float>(state_ >> 8) / (1 << 23) - 1) * range;
  }
  Point near(const Point& centre, float range) {
    return {centre[0] + next(range), centre[1] + next(range), centre[2] + next(range)};
  }

 private:
  uint32_t state_ = 1;
};

// Two models of two geometries each, the second of which is not opaque, in twelve sheared instances.
Scene random_scene(Dice& dice) {
  Scene scene{.models = {2, std::vector<Geometry>{{}, {.is_opaque = false}}}};
  for (std::vector<Geometry>& model : scene.models) {
    for (uint32_t i = 0; i < 200; ++i) {
      const Point centre = dice.near({}, 1);
      for (uint32_t corner = 0; corner < 3; ++corner) model[i % 2].points.push_back(dice.near(centre, 0.3F));
    }
  }
  for (uint32_t i = 0; i < 12; ++i) {
    Instance instance{.model = i % 2, .mask = 1U << i % 3};
    for (std::array<float, 4>& row : instance.transform) {
      for (float& item : row) item += dice.next(&item == &row[3] ? 2 : 0.3F);
    }
    scene.instances.push_back(instance);
  }
  return scene;
}

class EmbreeScene {
 public:
  EmbreeScene(const Scene& scene, uint32_t mask) {
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
      const Instance& instance = scene.instances[i];
      if ((instance.mask & mask) == 0) continue;
      RTCScene model = rtcNewScene(device_);
      for (const Geometry& geometry : scene.models[instance.model]) add_triangles(model, geometry.points);
      rtcCommitScene(model);
      RTCGeometry placed = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_INSTANCE);
      rtcSetGeometryInstancedScene(placed, model);
      rtcSetGeometryTransform(placed, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, instance.transform.data());
      rtcCommitGeometry(placed);
      rtcAttachGeometryByID(scene_, placed, i);
      rtcReleaseGeometry(placed);
      rtcReleaseScene(model);
    }
    rtcCommitScene(scene_);
  }
  EmbreeScene(const EmbreeScene&) = delete;
  EmbreeScene& operator=(const EmbreeScene&) = delete;
  ~EmbreeScene() {
    rtcReleaseScene(scene_);
    rtcReleaseDevice(device_);
  }

  // t, instance, geometry, primitive, barycentrics and facing; or just t.
  Floats trace(const Point& from, const Point& along) const {
    RTCRayHit query{{from[0], from[1], from[2], 0, along[0], along[1], along[2], 0, kFar, ~0U}};
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(scene_, &context, &query);
    const RTCHit& hit = query.hit;
    if (query.ray.tfar == kFar) return {kFar};
    return {query.ray.tfar,
            static_cast<float>(hit.instID[0]),
            static_cast<float>(hit.geomID),
            static_cast<float>(hit.primID),
            hit.u,
            hit.v};
  }

 private:
  void add_triangles(RTCScene model, const std::vector<Point>& points) {
    RTCGeometry mesh = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
    const Words indices = table(points.size(), [](uint32_t i) { return i; });
    std::memcpy(rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, points.size()),
                points.data(), 12 * points.size());
    std::memcpy(rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, points.size() / 3),
                indices.data(), 4 * points.size());
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(model, mesh);
    rtcReleaseGeometry(mesh);
  }

  RTCDevice device_ = rtcNewDevice(nullptr);
  RTCScene scene_ = rtcNewScene(device_);
};

// Two queries are live at once, and take turns.
TEST(KernelRays, AgreeWithEmbree) {
  const Shader shader(R"(
      RaytracingAccelerationStructure scene; StructuredBuffer<float3> rays;
      struct Found { float t, instance, geometry, primitive; float2 barycentrics; };
      RWStructuredBuffer<Found> results;
      Found found(RayQuery<0> q) {
        Found f = {q.CommittedRayT(), q.CommittedInstanceIndex(), q.CommittedGeometryIndex(), q.CommittedPrimitiveIndex(),
                   q.CommittedTriangleBarycentrics()};
        return f;
      }
      bool step(RayQuery<0> q) {
        if (!q.Proceed()) return false;
        q.CommitNonOpaqueTriangleHit();
        return true;
      }
      [numthreads(50, 1, 1)] void main(uint id : SV_DispatchThreadID) {
        RayDesc ray = {rays[2 * id], 0, rays[2 * id + 1], 100};
        RayQuery<0> every, some;
        every.TraceRayInline(scene, 0, 0xff, ray);
        some.TraceRayInline(scene, 0, 5, ray);
        while (or(step(every), step(some))) {}
        results[2 * id] = found(every);
        results[2 * id + 1] = found(some);
      })");
  Dice dice;
  const Scene scene = random_scene(dice);
  Blob blob = lay_out(scene);
  std::vector<Point> rays = table<Point>(1000, [&](uint32_t) { return dice.near({}, 2); });
  Floats results(rays.size() * 6);
  shader.run({blob.descriptor(), view(rays), view(results)}, {{10, 1, 1}});
  for (const size_t query : {0, 1}) {
    const EmbreeScene reference(scene, query == 0 ? 0xff : 5);
    uint32_t hits = 0;
    for (size_t ray = 0; ray < rays.size(); ray += 2) {
      const Floats expected = reference.trace(rays[ray], rays[ray + 1]);
      hits += expected[0] < kFar ? 1 : 0;
      for (size_t i = 0; i < expected.size(); ++i)
        ASSERT_NEAR(results[6 * (ray + query) + i], expected[i], 1e-3) << ray;
    }
    EXPECT_GT(hits, 150U);
  }
}

Geometry wall(float z, bool faces_origin, bool is_opaque) {
  const float side = faces_origin ? 1 : -1;
  return {.points = {{0, 1, z}, {side, -1, z}, {-side, -1, z}}, .is_opaque = is_opaque};
}

// Along z: an opaque front at 1, a back that is not opaque at 2, and an opaque box from 3 to 4.
Scene corridor(const Instance& instance = {}) {
  return {{{wall(1, true, true), wall(2, false, false), {.points = {{-1, -1, 3}, {1, 1, 4}}, .is_procedural = true}}},
          {instance}};
}

// The body has a query `q`, which has been traced along z with `flags`.
Shader corridor_shader(std::string_view body) {
  return Shader(format(R"(
      RaytracingAccelerationStructure scene; RWStructuredBuffer<float> results;
      static uint count = 0;
      void put(float value) {{ results[count++] = value; }}
      void put(float3 value) {{ put(value.x); put(value.y); put(value.z); }}
      [numthreads(1, 1, 1)] void main() {{
        RayDesc ray = {{0, 0, 0, 0.5, 0, 0, 1, 100}};
        RayQuery<0> q;
        q.TraceRayInline(scene, (uint)results[0], 0xff, ray);
        {}
      }})",
                       body));
}

Floats run_corridor(const Shader& shader, const Scene& scene, uint32_t count, uint32_t flags = 0) {
  Blob blob = lay_out(scene);
  Floats results(count);
  results[0] = static_cast<float>(flags);
  shader.run({blob.descriptor(), view(results)});
  return results;
}

TEST(KernelRays, Flags) {
  const Shader shader = corridor_shader(R"(
      uint seen = 0;
      while (q.Proceed()) seen |= 1u << q.CandidateGeometryIndex();
      put(q.CommittedRayT());
      put(q.CommittedStatus() == COMMITTED_NOTHING ? seen : 0);)");
  const auto trace = [&](uint32_t flags, uint32_t instance_flags = 0) {
    return run_corridor(shader, corridor({.flags = instance_flags}), 2, flags);
  };
  enum : uint16_t {
    Opaque = 1,
    NonOpaque = 2,
    NoBack = 16,
    NoFront = 32,
    NoOpaque = 64,
    NoNonOpaque = 128,
    NoTriangles = 256,
    NoBoxes = 512
  };
  expect_items(trace(0), {1, 0});
  expect_items(trace(NonOpaque), {kFar, 7});
  expect_items(trace(NonOpaque | NoBack), {kFar, 5});
  expect_items(trace(NonOpaque | NoBoxes), {kFar, 3});
  expect_items(trace(NoFront), {kFar, 6});
  expect_items(trace(NoFront | Opaque), {2, 0});
  expect_items(trace(NoFront | NoNonOpaque), {kFar, 4});
  expect_items(trace(NoOpaque), {kFar, 2});
  expect_items(trace(NoTriangles), {kFar, 4});
  expect_items(trace(NoFront, kInstanceCullDisable), {1, 0});
  expect_items(trace(NoBack, kInstanceCounterclockwise), {kFar, 6});
  expect_items(trace(0, kInstanceForceNonOpaque), {kFar, 7});
  expect_items(trace(NoFront, kInstanceForceOpaque), {2, 0});
  expect_items(trace(Opaque, kInstanceForceNonOpaque), {1, 0});
  expect_items(run_corridor(shader, {}, 2), {kFar, 0});
}

TEST(KernelRays, SearchesEndEarly) {
  const Shader shader = corridor_shader(R"(
      uint turns = 0;
      for (; q.Proceed(); ++turns) {
        if (q.RayFlags() & RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH) q.CommitProceduralPrimitiveHit(50);
        if (q.RayFlags() & RAY_FLAG_SKIP_CLOSEST_HIT_SHADER) q.Abort();
      }
      put(turns);
      put(q.CommittedRayT());)");
  const Geometry box = corridor().models[0][2];
  const Scene boxes{{{box, box, box}}, {{}}};
  expect_items(run_corridor(shader, boxes, 2, 0), {3, kFar});
  expect_items(run_corridor(shader, boxes, 2, 4), {1, 50});
  expect_items(run_corridor(shader, boxes, 2, 8), {1, kFar});
}

TEST(KernelRays, Getters) {
  const Shader shader = corridor_shader(R"(
      while (q.Proceed()) {
        put(float3(q.CandidateType(), q.CandidateProceduralPrimitiveNonOpaque(), q.CandidateInstanceID()));
        put(q.CandidateObjectRayOrigin());
        put(q.CandidateObjectToWorld4x3()[3]);
        q.CommitProceduralPrimitiveHit(9);
      }
      put(float3(q.CommittedStatus(), q.CommittedRayT(), q.CommittedInstanceContributionToHitGroupIndex()));
      put(q.CommittedObjectRayDirection());
      put(q.CommittedWorldToObject3x4()[2].yzw);
      put(q.WorldRayOrigin() + q.WorldRayDirection() + q.RayTMin());)");
  const Scene scene =
      corridor({.transform = {{{1, 0, 0, 0.5}, {0, 1, 0, 0}, {0, 0, 2, 2}}}, .id = 7, .hit_group_contribution = 8});
  expect_items(run_corridor(shader, scene, 21, 256),
               {1, 0, 7, -0.5, 0, -1, 0.5, 0, 2, 2, 9, 8, 0, 0, 0.5, 0, 0.5, -1, 0.5, 0.5, 1.5});
}

// Rays aimed at the edges that a fan's triangles share.
TEST(KernelRays, NoneSlipsBetweenTriangles) {
  const Shader shader(R"(
      RaytracingAccelerationStructure scenes[2]; StructuredBuffer<float3> corners; RWStructuredBuffer<uint> hits;
      [numthreads(256, 1, 1)] void main(uint2 id : SV_DispatchThreadID) {
        float3 origin = {0.3, -0.7, -3.1};
        RayDesc ray = {origin, 0, lerp(corners[0], corners[3 * id.y + 1], (id.x + 1) / 300.0) - origin, 100};
        RayQuery<RAY_FLAG_FORCE_OPAQUE> q;
        if (id.x % 4 != 0) q.TraceRayInline(scenes[NonUniformResourceIndex(id.x % 2)], 0, 0xff, ray);
        q.Proceed();
        InterlockedAdd(hits[0], q.CommittedStatus());
      })");
  constexpr uint32_t kBlades = 11;
  const auto rim = [](uint32_t i) {
    const float angle = static_cast<float>(i % kBlades) * 6.2832F / kBlades;
    return Point{std::cos(angle), std::sin(angle), 0.1F * std::sin(3 * angle)};
  };
  Geometry fan;
  for (uint32_t i = 0; i < kBlades; ++i)
    fan.points.insert(fan.points.end(), {{0.1F, 0.07F, 0.03F}, rim(i), rim(i + 1)});
  Blob blob = lay_out(Scene{{{fan}}, {{}}});
  std::vector<kernel::Descriptor> scenes{{}, blob.descriptor()};
  Words hits(1);
  shader.run({view(scenes), view(fan.points), view(hits)}, {{1, kBlades, 1}});
  expect_items(hits, {128 * kBlades});
}

}  // namespace
}  // namespace sheen::testing
