// RUN: -T cs_6_6 --target intel
// RUN: -T cs_6_6 --target intel --device lnl
// RUN: -T cs_6_6 --target intel --device dg2 --hardware-rays
// RUN: -T cs_6_6 --target intel --device pvc --hardware-rays --simd 16
// RUN: -T cs_6_6 --target intel --device dg2 -E doubles
// RUN: -T cs_6_6 --target intel --device tgllp --simd 8 -E doubles
// RUN: -T cs_6_6 --target intel --device pvc --wave-size 8
// RUN: -T cs_6_6 --target intel --device dg2 --wave-size 64
// RUN: -T cs_6_6 --target intel --device dg2 --simd 8
// RUN: -T cs_6_6 --target intel --device dg2 -E much_memory -no-warnings
// RUN: -T cs_6_6 --target intel --device dg2 --wave-size 8
// RUN: -T cs_6_6 --target intel --device dg2 -E constant_double
// RUN: -T cs_6_6 --target intel --device dg2 --wave-size 32 -E calls
// RUN: -T cs_6_6 --target intel --device pvc --wave-size 32 --hardware-rays -E rays
// RUN: -T lib_6_6 --target intel --device pvc --hardware-rays -exports hits

RWStructuredBuffer<float> data;
groupshared float row[20000];

[numthreads(1024, 1, 1)] void main(uint i : SV_GroupIndex) { data[i] = WaveActiveSum(data[i]); }

[numthreads(8, 1, 1)] void doubles(uint i : SV_GroupIndex) {
  double wide = data[i];
  data[i] = (float)(wide * wide + 0.1L);
}

[numthreads(8, 1, 1)] void much_memory(uint i : SV_GroupIndex) {
  row[i] = data[i];
  data[i] = row[(uint)data[0]];
}

RWStructuredBuffer<double> wide_data;
[numthreads(1, 1, 1)] void constant_double() { wide_data[0] = 1.5L; }

[noinline] float twice(float x) { return 2 * x; }
[numthreads(8, 1, 1)] void calls(uint i : SV_GroupIndex) { data[i] = WaveActiveSum(twice(data[i])); }

RaytracingAccelerationStructure scene;
export bool hits() {
  RayQuery<0> query;
  query.TraceRayInline(scene, 0, 1, (RayDesc)1);
  return query.Proceed();
}
[numthreads(8, 1, 1)] void rays() { data[0] = WaveActiveCountBits(hits()); }
