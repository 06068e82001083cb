// RUN: -T ps_6_0 -Fo out
// RUN: -T ps_6_0 -pack-optimized -Fo out
// RUN: -T vs_6_0 -E assembled -Fo out
struct Inputs {
  float a : A;
  float4 position : SV_Position;
  float2 clip : SV_ClipDistance0;
  float3 b : B;
  nointerpolation float c : C;
  bool front : SV_IsFrontFace;
  uint layer : SV_RenderTargetArrayIndex;
  uint d : D;
  float2 e[2] : E3;
  float cull : SV_CullDistance0;
  min16float f : F;
  uint index : SV_SampleIndex;
};

void main(Inputs inputs, out float targets[2] : SV_Target1, out float depth : SV_Depth) {
  targets[0] = inputs.e[inputs.d].y;
  targets[1] = inputs.index;
  depth = inputs.front;
}

// The input assembler gives each element rows of its own, and knows no SV_Position.
float assembled(float a : SV_Position, float2x3 m : M, uint id : SV_VertexID) : OUT { return m[1][2]; }
