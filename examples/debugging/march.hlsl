// Marches rays down to a floor. docs/debugging.md finds the slow ones.
RWTexture2D<float> depths : register(u0);

static const int kMostSteps = 1000;

float height_above_floor(float3 p) {
  return p.y + 1;
}

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
  float2 screen = (float2(pixel) - 32) / 32;
  float3 direction = normalize(float3(screen.x, -screen.y, 1));
  float depth = 0;
  for (int i = 0; i < kMostSteps; ++i) {
    float gap = height_above_floor(direction * depth);
    if (gap < 0.01 || gap > 10)
      break;
    depth += gap;
  }
  if (depth < 0)
    depth = 0;
  depths[pixel] = depth;
}
