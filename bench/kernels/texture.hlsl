// Turns and shrinks a tiled picture, with bilinear filtering, and keeps its brightness.
RWStructuredBuffer<float> output : register(u1);
Texture2D<float4> picture : register(t2);
SamplerState tiling : register(s3);

[numthreads(256, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
  float2 pixel = float2(id % 1024, id / 1024);
  float2 uv = float2(0.75 * pixel.x - 0.375 * pixel.y, 0.375 * pixel.x + 0.75 * pixel.y) / 512;
  output[id] = dot(picture.SampleLevel(tiling, uv, 0), float4(0.25, 0.5, 0.125, 0.125));
}
