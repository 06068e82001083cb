// Each argument reaches its own operand.
// RUN: -T ps_6_8 -E sampling -Wno-unused-value --emit-ir
// RUN: -T ps_6_8 -E gathering -Wno-unused-value --emit-ir
// RUN: -T ps_6_8 -E loading -Wno-unused-value --emit-ir
// RUN: -T ps_6_8 -E measuring -Wno-unused-value --emit-ir

Texture2D<float> flat;
TextureCubeArray<float> cubes;
Texture2DMS<float> samples;
SamplerState plain;
SamplerComparisonState shadow;

float sampling() : SV_Target {
  uint status;
  flat.SampleCmpGrad(shadow, 1, 2, 3, 4, 5, 6, status);
  cubes.SampleBias(plain, 1, 2, 3);
  cubes.SampleCmpLevelZero(shadow, 1, 2);
  cubes.CalculateLevelOfDetailUnclamped(plain, 1);
  return CheckAccessFullyMapped(status);
}

float4 gathering() : SV_Target {
  cubes.GatherCmpRed(shadow, 1, 2);
  return flat.GatherBlue(plain, 0, 1, 2, 3, 4);
}

float loading() : SV_Target {
  flat.Load(int3(1, 2, 3), 4);
  samples.Load(int2(1, 2), 3);
  return flat.mips[3][uint2(1, 2)] + samples.sample[3][uint2(1, 2)];
}

float4 measuring() : SV_Target {
  float4 size;
  cubes.GetDimensions(1, size.x, size.y, size.z, size.w);
  samples.GetDimensions(size.x, size.y, size.z);
  return size;
}
