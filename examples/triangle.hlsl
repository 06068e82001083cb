// A spinning triangle that needs no vertex buffer.

cbuffer Frame : register(b0) {
  float seconds;
  float aspect_ratio;
};

struct Varyings {
  float4 position : SV_Position;
  float3 color : COLOR;
};

Varyings vertex_main(uint corner : SV_VertexID) {
  const float angle = seconds + radians(120.0) * corner;
  Varyings result;
  result.position = float4(0.8 * sin(angle) / aspect_ratio, 0.8 * cos(angle), 0, 1);
  result.color = corner == uint3(0, 1, 2);
  return result;
}

float4 pixel_main(Varyings input) : SV_Target {
  return float4(input.color, 1);
}
