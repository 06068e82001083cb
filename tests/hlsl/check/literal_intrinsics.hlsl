// RUN: -T cs_6_0 --emit-ir=final
// RUN: -T cs_6_0 -Od -Gis --emit-ir=final
// Maths on literals keeps 64 bits for a double, and leaves no double behind for a float.
RWStructuredBuffer<double> wide;
RWStructuredBuffer<float> narrow;

[numthreads(1, 1, 1)]
void main() {
  wide[0] = acos(-1.0);
  wide[1] = sqrt(sqrt(4.0));
  wide[2] = max(0.1, 0.01);
  narrow[0] *= pow(2.0, 0.5) + rcp(4.0) + log10(100.0) + radians(180.0) + smoothstep(0.0, 2.0, 1.0);
  narrow[1] = sqrt(-1.0) + length((3.0).xx) + fmod(5.0, 0.0) + ldexp(1.0, 2.0);
}
