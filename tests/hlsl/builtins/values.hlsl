// Each call folds, so the expectation shows its value. The comments were worked out from the definitions.
// RUN: -T cs_6_6 --emit-ir=final

RWByteAddressBuffer results;
template <typename T> void show(T value) { results.Store(0, value); }

[numthreads(1, 1, 1)] void main() {
  show(mul(int2(1, 2), int2x3(1, 2, 3, 4, 5, 6)));                // 9 12 15
  show(mul(int2x3(1, 2, 3, 4, 5, 6), int3(1, 0, 2)));             // 7 16
  show(mul(float2x1(1, 2), float1x2(3, 4))[1]);                   // 6 8
  show(transpose(int2x3(1, 2, 3, 4, 5, 6))[2]);                   // 3 6
  show(determinant(float3x3(2, 0, 1, 1, 3, 0, 0, 1, 4)));         // 25
  show(dot(uint3(1, 2, 3), uint3(4, 5, 6)));                      // 32
  show(reflect(3.0f, 1.0f));                                      // -3
  show(faceforward(float2(1, 2), float2(1, 0), float2(1, 0)));    // -1 -2
  show(lit(0.5f, 2.0f, 3.0f));                                    // 1 0.5 8 1
  show(dst(float4(1, 2, 3, 4), float4(5, 6, 7, 8)));              // 1 12 3 8
  show(int3(sign(-2.5f), sign(7u), sign(-7)));                    // -1 1 -1
  show(uint2(any(float2x2(0, 0, 0, 3)), all(int2x2(1, 1, 0, 1))));  // 1 0
  show(uint2(firstbithigh(0x80000000), firstbithigh(-256)));      // 31 7
  show(uint2(max(0xffffffff, 1), max(-1, 1)));                    // 4294967295 1
  show(AddUint64(uint2(0xffffffff, 1), uint2(2, 3)));             // 1 5
  show(D3DCOLORtoUBYTE4(float4(0, 0.5, 1, 0.25)));                // 255 127 0 63
  show(uint4(isnormal(float4(1, 0, asfloat(1), asfloat(0x7f800000)))));  // 1 0 0 0

  float exponent, whole;
  const float mantissa = frexp(12.0f, exponent);
  const float fraction = modf(-2.25f, whole);
  show(float4(mantissa, exponent, fraction, whole));              // 0.75 4 -0.25 -2
  uint low, high;
  asuint(asdouble(5u, 0x40000000u), low, high);
  show(uint2(low, high));                                         // 5 1073741824
}
