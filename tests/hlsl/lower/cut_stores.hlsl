// RUN: -T cs_6_0 --stop-after=final
// A store through a cast that cuts a place short, or to a part of such a cast or of a swizzle, writes nothing else.
struct Head { uint first; };
struct Pair { uint first; uint second; };
struct Record {
  float list[4];
  Pair pair;
  row_major float3x3 grid;
  float4 line4;
};
RWStructuredBuffer<Record> records;

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
  const float two[2] = {1, 2};
  ((float[2])records[0].list) = two;
  const Head head = {3};
  ((Head)records[1].pair) = head;
  ((Head)records[2].pair).first = 4;
  ((float[3])records[3].list)[i] = 5;
  ((float2x2)records[4].grid)[1] = float2(6, 7);
  ((float2x2)records[5].grid)._m10 = 8;
  records[6].line4.wyx[i] = 9;
  records[7].grid._m21_m02[i] = 10;
}
