// RUN: -T lib_6_8
float constant : register(t0);
cbuffer Rows { float4 wide : packoffset(c0.y); }
cbuffer Overlap { float2 a : packoffset(c0); float b : packoffset(c0.y); }
struct Bits { uint low : 3 : LOW; static float scale = 1; };
void target(out float4 color : SV_Target8) { float local : A; }
void twice(in in float x, vertices float y[3], TriangleStream<float4> stream);
int redeclared(int x = 1);
static int redeclared(int x = 1);
interface Shape { float area; };
interface Round : Shape {};
struct A {};
struct Both : A, Bits {};
[numthreads(1, 1, 1)] int variable;
[wavesize(24)] void odd_wave();
[shader("compute")] [numthreads(1, 1, 1)] [wavesize(8, 8)] void waves() {
  [unroll] [loop] for (int i = 0; i < 2; ++i) {}
}
