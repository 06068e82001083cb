// RUN: -T cs_6_0 -E chosen --emit-ir=legalize_resources
// RUN: -T cs_6_0 -E oversized
RWBuffer<uint> results;

[numthreads(1, 1, 1)]
void chosen(uint lane : SV_GroupIndex) {
  const uint count = lane > 3 ? 1 : 2;
  [unroll] for (uint i = 0; i < count; ++i) results[i] = 7;
}

[numthreads(1, 1, 1)]
void oversized() {
  [unroll] for (uint i = 0; i < 10000; ++i) {
    [unroll] for (uint j = 0; j < 10000; ++j) results[i] = j;
  }
}
