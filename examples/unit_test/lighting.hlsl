// Functions for lighting_test.cpp to call:
//   sheen --target cpu -T lib_6_6 lighting.hlsl -Fo lighting.o -Fh lighting.h
struct Light {
  float3 position;
  float range;
};

StructuredBuffer<Light> lights;

export float attenuate(float distance, float range) {
  const float fade = saturate(1 - distance / range);
  return fade * fade;
}

export float illuminate(float3 position, out uint lights_in_range) {
  uint count, stride;
  lights.GetDimensions(count, stride);
  float total = 0;
  lights_in_range = 0;
  for (uint i = 0; i < count; ++i) {
    const float share = attenuate(distance(lights[i].position, position), lights[i].range);
    total += share;
    lights_in_range += share > 0;
  }
  return total;
}
