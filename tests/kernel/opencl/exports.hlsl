// RUN: -T lib_6_6 --target opencl -Fo out
// RUN: -T lib_6_6 --target opencl -D SHARED
// RUN: -T lib_6_6 --target opencl -D WAVES
// RUN: -T lib_6_6 --target opencl --simd 8
struct Range {
  float low;
  float high;
};

export float2 widen(float2 by, inout uint calls, Range range) {
  ++calls;
  return float2(range.low - by.x, range.high + by.y);
}

#ifdef SHARED
groupshared uint last;
export uint swap(uint next) {
  const uint old = last;
  last = next;
  return old;
}
#endif

#ifdef WAVES
export float mean(float x) { return x / WaveGetLaneCount(); }
#endif
