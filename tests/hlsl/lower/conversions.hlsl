// RUN: -T cs_6_2 -spirv -enable-16bit-types -Wno-conversion --emit-ir=final
#include "values.hlsli"

struct Mixed { float a; int2 b; bool c; };
struct Pair { int x; float y; };

[numthreads(1, 1, 1)]
void main() {
  int16_t negative = -3;
  uint16_t large = 65533;
  uint high = 0x80000000u;
  float fraction = -2.75;
  show(negative);                      // -3
  show(large);                         // 65533
  show((int64_t)negative >> 40);       // -1
  show((uint64_t)high >> 31);          // 1
  show((float)high > 0);               // 1
  show(fraction);                      // -2
  show((bool)(fraction * 0.1));        // 1

  int3x3 m = { 1, 2, 3, 4, 5, 6, 7, 8, 9 };
  show4((int4)(int2x2)m);              // 1245
  show4(int4(m[2], m._m10));           // 7894
  show4(m._11_22_33_13);               // 1593

  Mixed filled = (Mixed)2.5f;
  show4(int4(filled.a * 2, filled.b, filled.c));  // 5221
  Pair prefix = (Pair)filled;
  show4(int4(prefix.x, prefix.y, 0, 0));          // 2200
  int list[4] = { prefix, int2(3, 4) };
  show4((int4)list);                              // 2234
}
