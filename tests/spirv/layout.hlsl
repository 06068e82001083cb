// RUN: -T ps_6_0 -spirv -Fo out
// RUN: -T ps_6_0 -spirv -fvk-use-gl-layout -Fo out
// RUN: -T ps_6_0 -spirv -fvk-use-dx-layout -Fo out
// RUN: -T ps_6_0 -spirv -fvk-use-scalar-layout -Fo out
struct Mixed {
  float a;
  float3 b;
  float2 c[2];
  float d;
  float2x3 e;
};
ConstantBuffer<Mixed> constants;
StructuredBuffer<Mixed> elements;

float main() : SV_Target { return constants.d + elements[0].d; }
