// RUN: -T lib_6_6 -Fo out
// RUN: -T lib_6_6 -exports first,second=hidden -Fo out
// RUN: -T lib_6_6 -export-shaders-only -Fo out
namespace lights { struct Light { float power; int bands[2]; }; }
using lights::Light;

bool elsewhere(Light a, Light b, inout half2 c, out uint d);

export Light brighter(Light light, bool is_on, inout half2 tint) {
  uint band;
  if (is_on && elsewhere(light, light, tint, band)) light.bands[band] = 1;
  return light;
}

// A matrix travels by rows as a value, and as declared in memory.
export float corner(float2x2 value, inout float2x2 memory) { return value[0][1] + memory[0][1]; }

float hidden() { return 2; }

[shader("pixel")] float shade(float x : X) : SV_Target { return ddx(x) * hidden(); }
