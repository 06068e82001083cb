// RUN: -T ps_6_0 -spirv -fspv-target-env=vulkan1.1 -Fo out
// RUN: -T ps_6_0 -spirv
uint3 main(nointerpolation int value : VALUE) : SV_Target {
  const uint below = WavePrefixCountBits(value < 0);
  return uint3(below, WaveActiveMin(value), WaveGetLaneIndex());
}
