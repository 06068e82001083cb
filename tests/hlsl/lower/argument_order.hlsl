// RUN: -T vs_6_0 --emit-ir=final
// RUN: -T vs_6_0 -spirv --emit-ir=final
// DXC evaluates plain arguments from the right for DXIL, and from the left for SPIR-V.
static int count;
int next() { return ++count; }
int digits(int tens, int units) { return tens * 10 + units; }

void main(out int function : A, out int intrinsic : B, out int constructor : C) {
  function = digits(next(), next());                   // 21, or 12
  intrinsic = mad(next(), 10, next());                 // 43, or 34
  constructor = dot(int2(next(), next()), int2(10, 1));  // 56
}
