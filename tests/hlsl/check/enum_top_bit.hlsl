// RUN: -T cs_6_0 --emit-ir=final
// An enum that needs the top bit is unsigned. Each store should equal its index.
enum Flags { Low = 1, Top = 1u << 31 };
RWStructuredBuffer<uint> results;

[numthreads(1, 1, 1)]
void main() {
  results[1] = Top > Low;
  results[2] = (uint64_t)Top >> 30;
  results[3] = (float)Top > 0 ? 3 : 0;
}
