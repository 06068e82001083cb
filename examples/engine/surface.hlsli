// A point on a surface, and how it reflects light: Lambert's diffuse term and a GGX specular one.
#pragma once

#include "math.hlsli"

struct Radiance {
  float3 diffuse;
  float3 specular;

  Radiance operator+(Radiance other) {
    Radiance sum = {diffuse + other.diffuse, specular + other.specular};
    return sum;
  }
};

struct Surface {
  float3 position;
  float3 normal;
  float3 to_eye;
  float3 albedo;
  float3 reflectance;  // Head on.
  float roughness;

  float3 fresnel(float cosine) { return lerp(reflectance, 1, fifth_power(1 - saturate(cosine))); }

  Radiance shade(float3 to_light, float3 light_color) {
    const float3 halfway = normalize(to_light + to_eye);
    const float facing_light = saturate(dot(normal, to_light));
    const float facing_eye = max(dot(normal, to_eye), 1e-4);
    const float alpha = max(square(roughness), 2e-3);

    const float distribution = square(alpha / (square(dot(normal, halfway)) * (square(alpha) - 1) + 1)) / kPi;
    const float visibility = 0.5 / lerp(2 * facing_light * facing_eye, facing_light + facing_eye, alpha);
    const float3 irradiance = light_color * facing_light;

    Radiance result;
    result.diffuse = irradiance * albedo / kPi;
    result.specular = irradiance * distribution * visibility * fresnel(dot(to_eye, halfway));
    return result;
  }
};
