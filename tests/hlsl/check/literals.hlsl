// RUN: -T cs_6_0 --emit-ir
// Arithmetic on literals is exact, and takes its type from what meets it.
RWStructuredBuffer<double> reals;
RWStructuredBuffer<uint> integers;
RWStructuredBuffer<min16float> halves;

[numthreads(1, 1, 1)]
void main(uint i : SV_GroupIndex) {
  integers[0] = 1 << 40 >> 38;
  integers[1] = 0xFFFFFFFF > -1;
  integers[2] = 7 / 2 * 2.0;
  integers[3] = 010 + 0x10 + 'a';
  integers[4] = (i ? 1 : 2) * 3;
  integers[5] = 2.xx.y;
  reals[0] = i ? 0.1 : 1 / 3.0;
  reals[1] = 0.1f;
  halves[0] = halves[1] * (i ? 0.5 : 2);
}
