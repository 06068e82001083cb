// RUN: -T ps_6_0 -spirv -Fo out
float2 main(min16float a : A, float b : B) : SV_Target {
  precise float exact = b * b + 1;
  return float2(a * a, exact);
}
