// RUN: -T ps_6_0
struct S { float a; };
enum class E { A };
float uniform_value;
void takes_out(out float x) { x = 0; }
void ambiguous(int a, float b) {}
void ambiguous(float a, int b) {}

void errors(float4 v, const float fixed, S s, float2x2 m, int array[2]) {
  undeclared = 1;
  v.xq;
  v.xg;
  v.xx = 1;
  m._m22;
  s.b;
  fixed = 1;
  uniform_value = 1;
  float3 narrow = v.xy;
  float truncated = v;
  float f = s;
  int i = E::A;
  v << 1;
  s + s;
  v.xy && v.zw;
  v ? 1 : 2;
  if (v) {}
  array[2];
  float3(1, 2);
  takes_out(1);
  ambiguous(1u, 1u);
}
