// RUN: -T ps_6_2 -spirv -Wno-return-type -enable-16bit-types -DTEXELS
// RUN: -T ps_6_2 -spirv -Wno-return-type -E first_bit
// RUN: -T ps_6_2 -spirv -E falls_off -Wno-return-type --emit-ir=final
#ifdef TEXELS
Buffer<half4> narrow;
#endif
uint64_t mask;

uint first_bit() : SV_Target { return firstbitlow(mask); }

float falls_off(float x : X) : SV_Target {
  if (x > 0) return 1;
}
