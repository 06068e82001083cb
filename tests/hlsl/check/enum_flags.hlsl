// RUN: -T cs_6_0 -spirv --emit-ir=final
// RUN: -T cs_6_0 -spirv -DMIXED
#include "../lower/values.hlsli"

enum Flags { Lit = 1, Cutout = 2, Shadowed = 4 };
int kind(Flags) { return 1; }
int kind(int) { return 2; }

[numthreads(1, 1, 1)]
void main() {
  Flags flags = Lit | Cutout;
  flags |= Shadowed;
  flags &= ~Cutout;
  show(flags);              // 5
  show(kind(flags & Lit));  // 1
  show(kind(flags & 1));    // 2
#ifdef MIXED
  flags = Lit | 2;
  flags += 1;
#endif
}
