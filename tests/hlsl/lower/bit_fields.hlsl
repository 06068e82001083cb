// RUN: -T cs_6_2 --target cpu -enable-16bit-types -Wno-conversion --emit-ir=legalize_resources
#include "values.hlsli"

enum Kind : uint { None, Lit, Cutout = 5 };
struct Packed {
  int low : 4;
  Kind kind : 3;
  uint wide : 25;
  uint next_unit : 2;
};

enum Axis { X, Y, Z, W };
enum Side { Left = -1, Middle };
struct Enums {
  Axis axis : 2;
  Side side : 2;
};

void twice(inout int x) { x *= 2; }

[numthreads(1, 1, 1)]
void main() {
  Packed p;
  p.kind = Cutout;
  p.wide = 0xffffffff;
  show(p.low = 13);  // -3
  show(p.kind);      // 5
  show(p.wide);      // 33554431
  show(++p.wide);    // 0
  twice(p.low);
  show(p.low);   // -6
  show(p.kind);  // 5

  Packed listed = { 7, Lit, 9, 7 };
  show4(int4(listed.low, listed.kind, listed.wide, listed.next_unit));  // 7193

  // A cast from or to one scalar unpacks or packs.
  Packed unpacked = (Packed)0x152;
  show4(int4(unpacked.low, unpacked.kind, unpacked.wide, unpacked.next_unit));  // 2522
  show((uint)listed);                                                           // 1175

  // An enum has a sign bit only if it needs one.
  Enums enums = { W, Left };
  show(enums.axis);  // 3
  show(enums.side);  // -1
}
