// RUN: -T ps_6_0 -spirv -Fo out
uint4 main(nointerpolation uint2 words : WORDS, float2 pair : PAIR) : SV_Target {
  const uint64_t wide = uint64_t(words.x) << 20;
  const float product = f16tof32(words.y) * f16tof32(words.y >> 16);
  return uint4(f32tof16(pair.x) | f32tof16(pair.y) << 16, product, uint(reversebits(wide)), countbits(wide));
}
