#pragma once

#include "scene.hlsli"
#include "surface.hlsli"

#ifndef SHADOW_RADIUS
#define SHADOW_RADIUS 1
#endif

// From the first cascade that holds the position.
float sun_visibility(float3 position) {
  [loop] for (uint cascade = 0; cascade < CASCADE_COUNT; ++cascade) {
    const float3 in_cascade = transform_point(frame.world_to_cascade[cascade], position);
    if (any(abs(in_cascade) > 0.98)) continue;

    const float3 uv = float3(clip_to_uv(in_cascade.xy), cascade);
    float sum = 0;
    [unroll] for (int y = -SHADOW_RADIUS; y <= SHADOW_RADIUS; ++y) {
      [unroll] for (int x = -SHADOW_RADIUS; x <= SHADOW_RADIUS; ++x) {
        sum += shadow_cascades.SampleCmpLevelZero(shadow_sampler, uv, in_cascade.z, int2(x, y));
      }
    }
    return sum / square(2.0f * SHADOW_RADIUS + 1);
  }
  return 1;
}

Radiance shade_with_light(Surface surface, Light light) {
  const float3 offset = light.position - surface.position;
  const float distance_squared = max(dot(offset, offset), 1e-4);
  const float3 to_light = offset * rsqrt(distance_squared);
  float strength = square(saturate(1 - square(distance_squared / square(light.range)))) / distance_squared;
  if (light.kind == LightKind::Spot) {
    strength *= smoothstep(light.cone().x, light.cone().y, dot(-to_light, light.direction));
  }
  return surface.shade(to_light, strength * light.color);
}

Radiance shade_with_sky(Surface surface) {
  uint width, height, levels;
  sky.GetDimensions(0, width, height, levels);
  const float3 mirrored = reflect(-surface.to_eye, surface.normal);

  Radiance result;
  result.diffuse = surface.albedo * sky.SampleLevel(linear_sampler, surface.normal, levels - 1).rgb;
  result.specular = surface.fresnel(dot(surface.normal, surface.to_eye)) *
                    sky.SampleLevel(linear_sampler, mirrored, surface.roughness * (levels - 1)).rgb;
  return result;
}

Radiance shade_with_all_lights(Surface surface, uint2 pixel) {
  const float3 sunlight = frame.sun_color * sun_visibility(surface.position);
  Radiance total = shade_with_sky(surface) + surface.shade(frame.to_sun, sunlight);

  const uint first_word = first_word_of_tile(pixel / TILE_SIZE);
  for (uint word = 0; word * 32 < frame.light_count; ++word) {
    // The whole wave walks one list, so that it loads each light once.
    for (uint bits = WaveActiveBitOr(tile_lights[first_word + word]); bits != 0; bits &= bits - 1) {
      total = total + shade_with_light(surface, lights[word * 32 + firstbitlow(bits)]);
    }
  }
  return total;
}
