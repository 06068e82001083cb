// RUN: -T cs_6_2 -spirv -enable-16bit-types -Wno-conversion --emit-ir=final
#include "values.hlsli"

[numthreads(1, 1, 1)]
void main() {
  int4 v = int4(1, 2, 3, 4);
  v.wzyx = v;
  show4(v);  // 4321
  v.xwy.zx = int2(7, 8);
  show4(v);  // 8721
  v.zw[1] = 5;
  v.yx -= v.zw;
  show4(v);  // 3525
  (int2)v = int2(6, 0);
  show4(v);  // 6025

  int2x3 m = 0;
  m._m12_m00 = int2(1, 2);
  m[0].zy = int2(3, 4);
  (int2x1)m += 1;
  show4(int4(m[0], 0));  // 3430
  show4(int4(m[1], 0));  // 1010
}
