// RUN: -T ps_6_6 -spirv -fspv-target-env=vulkan1.2 -Fo out
float4 main(nointerpolation uint i : INDEX) : SV_Target {
  Texture2D albedo = ResourceDescriptorHeap[NonUniformResourceIndex(i) + 1];
  RWTexture2D<half4> history = ResourceDescriptorHeap[i];
  SamplerState linear_clamp = SamplerDescriptorHeap[0];
  return albedo.Sample(linear_clamp, 0.5) + history[uint2(0, 0)];
}
