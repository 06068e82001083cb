// RUN: -T ps_6_0 -HV 2016 -Gec --emit-ir=final
// RUN: -T ps_6_0
float scale;

float main() : SV_Target {
  scale *= 2;
  return scale;
}
