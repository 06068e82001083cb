// RUN: -T cs_6_0 -E continues -spirv -Fo out
// RUN: -T cs_6_0 -E returns_from_loop -spirv -Fo out
// RUN: -T cs_6_0 -E tests_last -spirv -Fo out
// RUN: -T ps_6_0 -E discards -spirv -Fo out
// RUN: -T ps_6_0 -E discards -spirv -fspv-target-env=vulkan1.3 -Fo out
RWBuffer<uint> data;

// The increment is the continue construct.
[numthreads(1, 1, 1)]
void continues(uint n : SV_GroupIndex) {
  for (uint i = 0; i < n; ++i) {
    if (data[i] == 0) {
      if (data[0] == 1) continue;
      data[1] = i;
    }
    data[i] = 2;
  }
}

uint find(uint n) {
  for (uint i = 0; i < n; ++i) {
    if (data[i] == 0) return i;
  }
  data[0] = 0;
  return n;
}

// A flag carries the return past the loop's merge block.
[numthreads(1, 1, 1)]
void returns_from_loop(uint n : SV_GroupIndex) { data[1] = find(n); }

// The whole loop is its header.
[numthreads(1, 1, 1)]
void tests_last(uint n : SV_GroupIndex) {
  do {
    n = data[n];
  } while (n > 7);
  data[0] = n;
}

void discards(float alpha : ALPHA) { clip(alpha); }
