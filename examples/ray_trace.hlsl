// A small path tracer: cubes of triangles, procedural spheres, a textured floor, and a sun that casts soft shadows.
//
//   sheen run examples/ray_trace.yaml examples/ray_trace.hlsl --timeout 300 --save Picture=picture.png

struct Material {
  float3 colour;
  float metalness;
  float roughness;
  float refraction;  // The index, or zero if it is not glass.
};

RaytracingAccelerationStructure scene : register(t0);
StructuredBuffer<Material> materials : register(t1);  // By instance ID. The floor's is first.
Texture2D<float> tiles : register(t2);
SamplerState tiling : register(s3);
RWTexture2D<unorm float4> picture : register(u4);

static const uint kSamples = 128;
static const uint kBounces = 6;
static const float kPi = 3.14159265;
static const float kClearance = 2e-3;  // Keeps a ray off the surface that it leaves.

static const float3 kEye = {0.6, 2.1, -8.5};
static const float3 kTarget = {0, 0.75, 0};
static const float kZoom = 2.1;
static const float kAperture = 0.05;

static const float3 kSun = normalize(float3(-0.7, 0.62, -0.35));
static const float3 kSunlight = {3.6, 3.0, 2.2};
static const float kSunRadius = 0.07;

// Randomness.

static uint seed;

float random() {
  seed = seed * 747796405 + 2891336453;
  uint word = (seed >> ((seed >> 28) + 4) ^ seed) * 277803737;
  return (word >> 8) / 16777216.0;
}

float2 random_on_circle() {
  float angle = 2 * kPi * random();
  return float2(cos(angle), sin(angle));
}

float3 random_on_sphere() {
  float height = 2 * random() - 1;
  return float3(sqrt(1 - height * height) * random_on_circle(), height);
}

// Geometry. Every model fills the cube from -1 to 1.

// Where a ray next crosses the unit sphere, or a negative number.
float cross_sphere(float3 origin, float3 direction) {
  float a = dot(direction, direction);
  float b = dot(origin, direction);
  float discriminant = b * b - a * (dot(origin, origin) - 1);
  if (discriminant < 0) return -1;
  float nearer = (-b - sqrt(discriminant)) / a;
  return nearer > 0 ? nearer : (-b + sqrt(discriminant)) / a;
}

float3 cube_normal(float3 position) {
  float3 size = abs(position);
  return select(size == max(size.x, max(size.y, size.z)), position, 0);
}

template <typename Query>
void trace(Query query, float3 origin, float3 direction) {
  RayDesc ray = {origin, 0, direction, 1000};
  query.TraceRayInline(scene, RAY_FLAG_NONE, 0xff, ray);
  while (query.Proceed()) {
    float t = cross_sphere(query.CandidateObjectRayOrigin(), query.CandidateObjectRayDirection());
    if (t > 0 && t < query.CommittedRayT()) query.CommitProceduralPrimitiveHit(t);
  }
}

struct Surface {
  float distance;
  float3 position;
  float3 normal;  // Towards the ray.
  bool is_entered;
  Material material;
};

bool find_surface(float3 origin, float3 direction, out Surface surface) {
  surface = (Surface)0;
  RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
  trace(query, origin, direction);
  if (query.CommittedStatus() == COMMITTED_NOTHING) return false;

  surface.distance = query.CommittedRayT();
  surface.position = origin + surface.distance * direction;
  float3x4 to_object = query.CommittedWorldToObject3x4();
  float3 local = mul(to_object, float4(surface.position, 1));
  if (query.CommittedStatus() == COMMITTED_TRIANGLE_HIT) local = cube_normal(local);
  float3 outwards = normalize(mul(local, (float3x3)to_object));
  surface.is_entered = dot(outwards, direction) < 0;
  surface.normal = surface.is_entered ? outwards : -outwards;

  surface.material = materials[query.CommittedInstanceID()];
  if (query.CommittedInstanceID() == 0) {
    float2 turned = surface.position.xz + float2(0.6, -0.6) * surface.position.zx;
    surface.material.colour *= tiles.SampleLevel(tiling, 0.4 * turned, 0);
  }
  return true;
}

bool is_shaded(float3 origin, float3 direction) {
  RayQuery<RAY_FLAG_FORCE_OPAQUE | RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH> query;
  trace(query, origin, direction);
  return query.CommittedStatus() != COMMITTED_NOTHING;
}

// Light.

float3 sky(float3 direction) {
  float3 air = lerp(float3(1.3, 1.1, 0.9), float3(0.1, 0.26, 0.75), sqrt(saturate(1.4 * direction.y)));
  return 0.6 * air + kSunlight * pow(saturate(dot(direction, kSun)), 48);
}

float fresnel(float cosine) { return lerp(0.04, 1, pow(saturate(1 - cosine), 5)); }

struct Path {
  float3 origin;
  float3 direction;
  float3 filter;  // What is left of the light that arrives along the ray.
  float3 light;

  void add_haze(float distance) {
    float clarity = exp(-distance * distance / 1600);
    light += filter * (1 - clarity) * sky(float3(direction.x, 0, direction.z));
    filter *= clarity;
  }

  void add_sunlight(float3 normal) {
    float3 towards = normalize(kSun + kSunRadius * random_on_sphere());
    float cosine = dot(normal, towards);
    if (cosine > 0 && !is_shaded(origin, towards)) light += filter * kSunlight * cosine * 0.5;
  }

  // Picks one way to leave the surface: as from a mirror, through glass, or at random.
  void scatter(Surface surface) {
    Material material = surface.material;
    float3 normal = surface.normal;
    float3 jitter = random_on_sphere();
    float3 bent = refract(direction, normal, surface.is_entered ? 1 / material.refraction : material.refraction);
    bool is_glass = material.refraction != 0;
    bool is_glint = random() < fresnel(-dot(direction, normal)) || (is_glass && all(bent == 0));
    origin = surface.position + kClearance * normal;
    if (!is_glint) filter *= material.colour;

    if (is_glint || material.metalness != 0) {
      direction = normalize(reflect(direction, normal) + material.roughness * jitter);
    } else if (is_glass) {
      origin = surface.position - kClearance * normal;
      direction = bent;
    } else {
      add_sunlight(normal);
      direction = normalize(normal + 0.999 * jitter);
    }
  }
};

// The camera.

Path leave_camera(float2 on_film) {
  float3 forward = normalize(kTarget - kEye);
  float3 right = normalize(cross(float3(0, 1, 0), forward));
  float3 up = cross(forward, right);
  float3 focus = kEye + distance(kTarget, kEye) * (forward + (on_film.x * right - on_film.y * up) / kZoom);
  float2 on_lens = kAperture * sqrt(random()) * random_on_circle();

  Path path;
  path.origin = kEye + on_lens.x * right + on_lens.y * up;
  path.direction = normalize(focus - path.origin);
  path.filter = 1;
  path.light = 0;
  return path;
}

float3 follow(Path path) {
  [loop] for (uint bounce = 0; bounce < kBounces; ++bounce) {
    Surface surface;
    if (!find_surface(path.origin, path.direction, surface)) return path.light + path.filter * sky(path.direction);
    path.add_haze(surface.distance);
    path.scatter(surface);
  }
  return path.light;
}

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
  float2 size;
  picture.GetDimensions(size.x, size.y);
  seed = (pixel.y * 4096 + pixel.x) * 2654435761;
  float3 light = 0;
  [loop] for (uint i = 0; i < kSamples; ++i) {
    float2 within = frac(i * float2(0.7548777, 0.5698403));
    light += follow(leave_camera((pixel + within - size / 2) / size.y)) / kSamples;
  }
  float3 exposed = 1 - exp(-light * (0.7 + 2.2 * light));
  picture[pixel] = float4(pow(exposed, 1 / 2.0), 1);
}
