// RUN: -T ps_6_0 -spirv -fspv-debug=line -Fo out
// RUN: -T ps_6_0 -spirv -fspv-debug=rich -Fo out
// RUN: -T ps_6_0 -spirv -fspv-debug=vulkan -Fo out
struct Pair { float2 a; float b; };
float twice(float x) { return x + x; }
float main(Pair pair : P) : SV_Target { return twice(pair.b) * pair.a.y; }
