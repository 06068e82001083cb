// RUN: -T ps_6_0
struct Light { float3 direction; float power() { return 1; } };
Texture2D albedo;
#define SHADE(n) satruate(n)
#define TWICE(n) 2 * SHADE(n)
template <class T> T inner(T x) { return x.nothing; }
template <class T> T outer(T x) { return inner(x); }
[numthread(1, 1, 1)] void a() {}
[domain("quads")] void b() {}
float4 main(Light light) : SV_Target {
  Textur2D t;
  vec3 v = mix(0, 1, 0.5);
  float x = ligth.direction + light.Direction + light.powr() + albedo.Laod(0);
  return TWICE(1) + outer(light) + zzz;
}
