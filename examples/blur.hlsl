// The horizontal half of a Gaussian blur. Each group loads its stretch of a row once.

static const int kGroupSize = 64;
static const int kRadius = 4;
static const float kWeights[kRadius + 1] = {0.2270270, 0.1945946, 0.1216216, 0.0540541, 0.0162162};

Texture2D<float4> source : register(t0);
RWTexture2D<float4> target : register(u1);

groupshared float4 row[kGroupSize + 2 * kRadius];

[numthreads(kGroupSize, 1, 1)]
void main(uint2 pixel : SV_DispatchThreadID, uint2 group : SV_GroupID, uint thread : SV_GroupIndex) {
  uint2 size;
  source.GetDimensions(size.x, size.y);

  const int first_column = int(group.x) * kGroupSize - kRadius;
  for (int i = thread; i < kGroupSize + 2 * kRadius; i += kGroupSize) {
    row[i] = source[uint2(clamp(first_column + i, 0, int(size.x) - 1), pixel.y)];
  }
  GroupMemoryBarrierWithGroupSync();

  float4 sum = 0;
  [unroll] for (int offset = -kRadius; offset <= kRadius; ++offset) {
    sum += kWeights[abs(offset)] * row[thread + kRadius + offset];
  }
  if (all(pixel < size)) target[pixel] = sum;
}
