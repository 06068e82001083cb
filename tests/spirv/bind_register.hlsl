// RUN: -T ps_6_0 -spirv -fvk-bind-register t1 0 5 2 -fvk-bind-register t2 0 6 2 -fspv-preserve-bindings -fspv-reflect -Fo out
// RUN: -T ps_6_0 -spirv -fvk-bind-register t1 0 5 2
struct Light { float3 colour; };
Buffer<float> used : register(t1);
StructuredBuffer<Light> unused : register(t2);

float main(nointerpolation uint i : INDEX0) : SV_Target { return used[i]; }
