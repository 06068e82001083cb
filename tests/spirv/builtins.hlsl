// RUN: -T vs_6_0 -E vertex -spirv -fvk-invert-y -fvk-support-nonzero-base-instance -Fo out
// RUN: -T ps_6_0 -E pixel -spirv -fvk-use-dx-position-w -Fo out
float4 vertex(float4 position : POSITION, uint instance : SV_InstanceID, out float later : SV_ClipDistance1,
              out float2 earlier : SV_ClipDistance0) : SV_Position {
  later = instance;
  earlier = 1;
  return position;
}

[[vk::early_and_late_tests]]
uint pixel(float4 position : SV_Position, uint front : SV_IsFrontFace, out float depth : SV_DepthLessEqual) : SV_Coverage {
  depth = position.w;
  return front;
}
