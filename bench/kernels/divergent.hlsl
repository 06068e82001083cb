// The Mandelbrot set.
StructuredBuffer<float> input : register(t0);
RWStructuredBuffer<float> output : register(u1);

[numthreads(256, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
  float2 c = float2(id % 1024, id / 1024) * (3.0 / 1024) - float2(2, 1.5);
  float2 z = c;
  uint steps = 0;
  for (; steps < 128 && dot(z, z) <= 4; ++steps) z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  output[id] = steps + input[id];
}
