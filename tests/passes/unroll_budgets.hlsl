// RUN: -T cs_6_0 -E nest --emit-ir=legalize_resources
// RUN: -T cs_6_0 -E hinted -spirv --emit-ir=legalize_resources
RWBuffer<uint> results;

// Each loop alone is small enough, but the two together are not.
[numthreads(1, 1, 1)]
void nest() {
  for (uint i = 0; i < 4; ++i) {
    for (uint j = 0; j < 3; ++j) results[i * 3 + j] = i;
  }
}

[numthreads(1, 1, 1)]
void hinted() {
  [unroll] for (uint i = 0; i < 100; ++i) results[i] = i;
}
