// Draws a fan of twelve overlapping cards, with no vertex buffer.
float4 vertex_main(uint id : SV_VertexID) : SV_Position {
  const float2 corners[6] = {{-1, 0}, {1, 0}, {1, 1}, {-1, 0}, {1, 1}, {-1, 1}};
  float2 corner = corners[id % 6] * float2(0.3, 1.25) - float2(0, 0.15);
  float angle = (id / 6 - 5.5) * 0.22;
  float2 turned = mul(float2x2(cos(angle), -sin(angle), sin(angle), cos(angle)), corner);
  return float4(turned * float2(0.8, 1.3) - float2(0, 0.5), 0.5, 1);
}

float4 pixel_main(float4 position : SV_Position) : SV_Target {
  float shade = position.y / 200;
  return float4(shade, shade, 1, 1);
}
