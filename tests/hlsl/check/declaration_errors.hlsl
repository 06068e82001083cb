// RUN: -T ps_6_0
struct Incomplete;
Incomplete a;
float twice;
int twice;
float negative[-1];
Texture2D wrong : register(u0);
row_major float4 not_a_matrix;
static uniform float both;
struct Fields { const float a; float b : 3; uint c : 40; float open[]; };
float returns(bool b) { if (b) return 1; }
float loops_forever() { for (;;) {} }
int returns(bool b);
void jumps(int i) {
  break;
  switch (i) { case 1: case 1: default: default: continue; }
  return i;
}
template <typename T> T bad_instance(T x) { return x.missing; }
[numthreads(1, 1)] void attributes() { bad_instance(1); }
