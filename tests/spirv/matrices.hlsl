// RUN: -T vs_6_0 -E product -spirv -Fo out
// RUN: -T vs_6_0 -E scattered -spirv -fvk-use-dx-layout -Fo out
cbuffer Transform { row_major float4x3 world; };
float3 product(float4 position : POSITION) : WORLD { return mul(position, world); }

// Neither is a SPIR-V matrix, and each column has a register to itself.
cbuffer Odd {
  uint2x3 counts;
  float1x2 weights;
};
float2 scattered() : VALUE { return weights[0] * counts[1][2]; }
