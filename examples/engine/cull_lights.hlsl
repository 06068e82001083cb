// Finds the lights that can reach each tile of the screen.
#include "math.hlsli"
#include "scene.hlsli"

// The bits of a float that is not negative sort as it does.
groupshared uint least_depth;
groupshared uint most_depth;
groupshared uint words[WORDS_PER_TILE];

struct Box {
  float3 low;
  float3 high;

  void include(float3 position) {
    low = min(low, position);
    high = max(high, position);
  }
  bool touches_sphere(float3 center, float radius) { return distance(clamp(center, low, high), center) <= radius; }
};

Box bounds_in_view(uint2 tile) {
  Box box = {(float3)1.#INF, (float3)-1.#INF};
  [unroll] for (uint corner = 0; corner < 8; ++corner) {
    const float2 uv = float2((tile + uint2(corner & 1, (corner >> 1) & 1)) * TILE_SIZE) / frame.resolution;
    const float depth = asfloat(corner < 4 ? least_depth : most_depth);
    box.include(transform_point(frame.clip_to_view, float3(uv_to_clip(uv), depth)));
  }
  return box;
}

[RootSignature(ROOT_SIGNATURE)]
[numthreads(TILE_SIZE, TILE_SIZE, 1)]
void main(uint2 pixel : SV_DispatchThreadID, uint2 tile : SV_GroupID, uint thread : SV_GroupIndex) {
  if (thread == 0) {
    least_depth = 0xffffffff;
    most_depth = 0;
  }
  if (thread < WORDS_PER_TILE) words[thread] = 0;
  GroupMemoryBarrierWithGroupSync();

  const uint depth = asuint(scene_depth[min(pixel, frame.resolution - 1)]);
  const uint least_in_wave = WaveActiveMin(depth);
  const uint most_in_wave = WaveActiveMax(depth);
  if (WaveIsFirstLane()) {
    InterlockedMin(least_depth, least_in_wave);
    InterlockedMax(most_depth, most_in_wave);
  }
  GroupMemoryBarrierWithGroupSync();

  Box box = bounds_in_view(tile);
  for (uint i = thread; i < frame.light_count; i += TILE_SIZE * TILE_SIZE) {
    if (box.touches_sphere(transform_point(frame.world_to_view, lights[i].position), lights[i].range)) {
      InterlockedOr(words[i / 32], 1u << (i % 32));
    }
  }
  GroupMemoryBarrierWithGroupSync();

  if (thread < WORDS_PER_TILE) new_tile_lights[first_word_of_tile(tile) + thread] = words[thread];
}
