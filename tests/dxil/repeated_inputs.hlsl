// RUN: -T cs_6_0 -E compute
// RUN: -T ps_6_0 -E pixel
RWBuffer<uint> results;

[numthreads(1, 1, 1)]
void compute(uint a : SV_DispatchThreadID, uint b : SV_DispatchThreadID) { results[a] = b; }

float pixel(uint a : SV_Coverage, uint b : SV_Coverage) : SV_Target { return a + b; }
