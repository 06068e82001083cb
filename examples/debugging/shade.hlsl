// Lights four points. One of them comes out as a NaN; docs/debugging.md finds out why.
StructuredBuffer<float4> normals : register(t0);
RWStructuredBuffer<float> brightness : register(u1);

static const float3 kToLight = float3(0, 0, 1);

float highlight(float cosine) {
  return cosine * sqrt(cosine);
}

[numthreads(4, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
  float3 normal = normals[id].xyz;
  float cosine = dot(normal, kToLight);
  float light = 0.25;
  if (cosine > 0)
    light += cosine;
  light += highlight(cosine);
  brightness[id] = light;
}
