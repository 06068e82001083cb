// RUN: -T cs_6_0 -E in_memory --stop-after=final
// RUN: -T cs_6_0 -E in_a_variable --stop-after=final
// A store to a part of a cast between unlike types writes only the scalars that the part stands for.
struct Source { float2 near; row_major float2x2 grid; uint tail; };
struct View { int head; int3 middle; uint low : 4; uint high : 28; int last; };
RWStructuredBuffer<Source> sources;
RWBuffer<float4> output;

void give(out int2 pair) { pair = int2(11, 12); }

[numthreads(4, 1, 1)]
void in_memory(uint i : SV_GroupIndex) {
  ((View)sources[0]).head = 1;
  ((View)sources[1]).middle = int3(2, 3, 4);
  ((View)sources[2]).middle.zx = int2(5, 6);
  ((View)sources[3]).low = i;
  ((View)sources[4]).last = 8;
  ((int[3])sources[5])[i] = 9;
  ((float[2])((View)sources[6]).middle)[1] = 10.5;
  give(((View)sources[7]).middle.yz);
}

// The other scalars keep their fractions: 0.5, 7, 2.5, 3.5.
[numthreads(1, 1, 1)]
void in_a_variable() {
  float4 numbers = float4(0.5, 1.5, 2.5, 3.5);
  ((int[4])numbers)[1] += 6;
  output[0] = numbers;
}
