// RUN: -T cs_6_0 --emit-ir
// An atomic's destination is never copied, and an array keeps its size where its parameter has none.
groupshared uint tally;
RWStructuredBuffer<uint> counts[4];

void count(inout uint counter) { InterlockedAdd(counter, 1); }
uint first(RWStructuredBuffer<uint> buffers[]) { return buffers[0][0]; }

[numthreads(4, 1, 1)]
void main() {
  count(tally);
  count(counts[1][first(counts)]);
}
