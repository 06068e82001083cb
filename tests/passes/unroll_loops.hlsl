// RUN: -T cs_6_0 -E nested --emit-ir=legalize_resources
// RUN: -T cs_6_0 -E limited --emit-ir=legalize_resources
// RUN: -T cs_6_0 -E masked --emit-ir=legalize_resources
// RUN: -T cs_6_0 -E kept --emit-ir=legalize_resources
// RUN: -T cs_6_0 -E picks_resource -Od --emit-ir=legalize_resources
// RUN: -T cs_6_0 -E unbounded
// RUN: -T cs_6_0 -E unbounded -HV 2016
// RUN: -T cs_6_0 -E unbounded -spirv
RWBuffer<uint> first, second;

[numthreads(1, 1, 1)]
void nested() {
  [unroll] for (uint i = 0; i < 3; ++i) {
    [unroll] for (uint j = 0; j < i; ++j) first[i] = j;
  }
}

[numthreads(1, 1, 1)]
void limited(uint count : SV_GroupIndex) {
  [unroll(2)] for (uint i = 0; i < count; ++i) first[i] = 7;
}

[numthreads(1, 1, 1)]
void masked(uint count : SV_GroupIndex) {
  [unroll] for (uint i = 0; i < (count & 1); ++i) first[i] = 7;
}

[numthreads(1, 1, 1)]
void kept() {
  [loop] for (uint i = 0; i < 2; ++i) first[i] = 7;
  for (uint j = 0; j < 100; ++j) first[j] = 8;
}

[numthreads(1, 1, 1)]
void picks_resource() {
  RWBuffer<uint> both[2] = {first, second};
  for (uint i = 0; i < 2; ++i) both[i][0] = i;
}

[numthreads(1, 1, 1)]
void unbounded(uint count : SV_GroupIndex) {
  [unroll] for (uint i = 0; i < count; ++i) first[i] = 7;
}
