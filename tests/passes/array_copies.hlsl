// RUN: -T cs_6_0 -E in_place --emit-ir=legalize_resources
// RUN: -T cs_6_0 -E overwritten --emit-ir=legalize_resources
// An array that is passed by value is copied only if the original changes while the copy is read.
groupshared uint values[5];
RWBuffer<uint> result;

void read(uint copy[5], uint count, bool clears) {
  for (uint i = 0; i < count; ++i) {
    result[i] = copy[i];
    if (clears) values[count] = 0;
  }
}

[numthreads(1, 1, 1)]
void in_place(uint count : SV_GroupIndex) { read(values, count, false); }

[numthreads(1, 1, 1)]
void overwritten(uint count : SV_GroupIndex) { read(values, count, true); }
