// RUN: -T cs_6_2 -spirv -enable-16bit-types -Wno-conversion --emit-ir=final
// RUN: -T cs_6_2 -spirv -HV 2018 -Wno-conversion --emit-ir=final
#include "values.hlsli"

int bump(inout int x) { return ++x; }

[numthreads(1, 1, 1)]
void main() {
  int a = -7;
  uint b = 2;
  show(a / 2);          // -3
  show(a % 2);          // -1
  show(a >> 1);         // -4
  show((uint)a >> 29);  // 7
  show(a < b);          // 0: compared as unsigned
  show(1u << (b + 31)); // 2

  int half_way = 5;
  half_way *= 0.5f;
  show(half_way);  // 2

  int4 v = int4(1, 2, 3, 4);
  show4(v++);            // 1234
  show4(--v);            // 1234
  show4(v > 2);          // 11
  show4(!(v - 2));       // 100
  show((v.x = 5) += 2);  // 7

  int2x2 m = { 1, 2, 3, 4 };
  m *= m;
  m -= 1;
  show4((int4)(m % 10));  // 385

  int calls = 0;
  bool ignored = (calls != 0 && bump(calls) > 0) || bump(calls) > 0 || bump(calls) > 0;
  show(calls == 1 ? bump(calls) : bump(calls) + 10);  // 2, but 15 before HLSL 2021
  show(calls);                                        // 2, but 5
}
