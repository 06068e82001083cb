// RUN: -T ps_6_0 --emit-ir=final
// An offset does not move the binding.
Buffer<float> values : register(t1[2]);

float main() : SV_Target { return values[0]; }
