// RUN: -T cs_6_0 --emit-ir=final
// A literal keeps its value, whatever types its components go on to fill.
struct Mixed {
  int whole;
  float part;
  double exact;
};
RWStructuredBuffer<Mixed> mixed;
RWStructuredBuffer<uint> integers;

[numthreads(1, 1, 1)]
void main(uint i : SV_GroupIndex) {
  const Mixed listed = { 2.1.xxx };
  mixed[0] = listed;
  mixed[1] = (Mixed)2.1;
  integers[0] = min(i ? 0xFFFFFFFF : 2, 7);
}
