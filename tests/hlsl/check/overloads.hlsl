// RUN: -T cs_6_0 -Wno-conversion --emit-ir=final
// Each store is the number of the overload that should be chosen, which is also its index.
struct Base { int a; };
struct Middle : Base { int b; };
struct Derived : Middle { int c; };

uint widen(double) { return 0; }
uint widen(int) { return 99; }
uint splat(float3) { return 1; }
uint splat(int) { return 99; }
uint keep(int3) { return 2; }
uint keep(float2) { return 99; }
uint nearest(int) { return 99; }
uint nearest(Middle) { return 3; }
uint defaulted(uint a, uint b = 3) { return a + b; }
uint literal(float) { return 99; }
uint literal(uint) { return 5; }
namespace inner {
struct Tag { int a; };
uint through_argument(Tag) { return 6; }
}
uint abs(int) { return 99; }

RWStructuredBuffer<uint> chosen;

[numthreads(1, 1, 1)]
void main() {
  chosen[0] = widen(1.0f);
  chosen[1] = splat(1.0f);
  chosen[2] = keep(float3(1, 2, 3));
  chosen[3] = nearest((Derived)0);
  chosen[4] = defaulted(1);
  chosen[5] = literal(1);
  chosen[6] = through_argument((inner::Tag)0);
  chosen[7] = abs(-7);
}
