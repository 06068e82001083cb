// RUN: -T ps_6_0 --emit-ir
// RUN: -T ps_6_0 -spirv --emit-ir
// Each target has its own order of globals, which decides the registers that are not named.
struct Material {
  Texture2D layers[2];
  SamplerState filter;
};
struct Unused { float4 large[100]; };

tbuffer Table { float4 row; };
Material material : register(t4) : register(s2);
float4 tint;
cbuffer Frame {
  Buffer<float4> enclosed;
  float time : packoffset(c1.y);
};
StructuredBuffer<Unused> unused;

float4 main() : SV_Target { return material.layers[1].Sample(material.filter, time) * tint + row + enclosed[0]; }
