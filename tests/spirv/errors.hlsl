// RUN: -T ps_6_0 -E overlapping -spirv
// RUN: -T ps_6_0 -E partly_explicit -spirv
// RUN: -T ps_6_1 -E multiview -spirv -fspv-extension=SPV_KHR_ray_query
// RUN: -T ps_6_1 -E multiview -spirv -fspv-extension=SPV_KHR_nonsense
// RUN: -T ps_6_7 -E varying_offset -spirv
// RUN: -T ps_6_0 -E render_target -spirv
// RUN: -T cs_6_6 -E odd_group -spirv
// RUN: -T ps_6_0 -E overlapping_fields -spirv
Texture2D<float> image;
SamplerState nearest;
RWBuffer<float> result;
struct Fields {
  float2 first;
  [[vk::offset(4)]] float second;
};
ConstantBuffer<Fields> fields;

void overlapping([[vk::location(0)]] float2x2 a : A, [[vk::location(1)]] float b : B) {}
void partly_explicit([[vk::location(0)]] float a : A, float b : B) {}
uint multiview(uint view : SV_ViewID) : SV_Target { return view; }
float varying_offset(nointerpolation int2 at : AT) : SV_Target { return image.Sample(nearest, 0, at); }
uint render_target() : SV_Target { return GetRenderTargetSampleCount(); }
[numthreads(3, 3, 1)] void odd_group() { result[0] = image.Sample(nearest, 0); }
float overlapping_fields() : SV_Target { return fields.second; }
