// RUN: -T cs_6_6 --target opencl -E guards_each_access -Fo out
// RUN: -T cs_6_6 --target opencl -E waves_are_sub_groups --wave-size 16 -Fo out
// RUN: -T cs_6_6 --target opencl -E every_wave_operation
// RUN: -T cs_6_6 --target opencl -E every_wave_operation --simd 16
// RUN: -T cs_6_6 --target opencl -E guards_each_access --simd 32
// RUN: -T cs_6_6 --target opencl -E guards_each_access --simd 8 --wave-size 16
// RUN: -T cs_6_6 --target cpu -E guards_each_access --simd 8
RWStructuredBuffer<uint> items;
groupshared uint total;

[numthreads(4, 1, 1)]
void guards_each_access(uint index : SV_GroupIndex) {
  InterlockedAdd(total, items[index]);
}

// Each turn's sum is over the lanes that leave in that turn.
[numthreads(16, 1, 1)]
void waves_are_sub_groups(uint index : SV_GroupIndex) {
  for (;;) {
    if (WaveReadLaneFirst(index / 4) == index / 4) {
      items[index] = WaveActiveSum(index);
      break;
    }
  }
}

[numthreads(8, 4, 1)]
void every_wave_operation(uint index : SV_GroupIndex) {
  const bool is_odd = index & 1;
  const uint4 peers = WaveMatch(float2(index % 3, 1));
  items[index] = WaveIsFirstLane() + WaveActiveAnyTrue(is_odd) + WaveActiveAllTrue(is_odd) + WaveActiveAllEqual(is_odd) +
                 WaveActiveBallot(is_odd).x + WaveActiveCountBits(is_odd) + WavePrefixCountBits(is_odd) +
                 WaveReadLaneAt(is_odd, 3) + WaveActiveMin(index * 0.5) + WavePrefixProduct(index) +
                 WaveMultiPrefixSum(index, peers) + WaveMultiPrefixCountBits(is_odd, peers) + ddx_fine(index * 0.5) +
                 QuadReadAcrossDiagonal(index) + QuadReadLaneAt(index, 2) + WaveGetLaneIndex();
}
