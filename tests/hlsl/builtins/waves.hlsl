// Signedness picks the reduction, a matrix goes by rows, and WaveMatch by components.
// RUN: -T cs_6_5 --emit-ir

[numthreads(4, 1, 1)] void main(uint2 id : SV_GroupThreadID) {
  WaveActiveMin(id.x);
  WaveActiveMin(int(id.y));
  WaveMultiPrefixBitXor(id, WaveMatch(id));
  WaveReadLaneAt(uint2x2(id, id.yx), 3);
  QuadReadAcrossDiagonal(id);
}
