// RUN: -T cs_6_0 -spirv --emit-ir=final
// RUN: -T ps_6_0 -E varying --emit-ir=final
#include "values.hlsli"

// The digits of the sections that run.
int path(int selector) {
  int digits = 0;
  switch (selector) {
    int shared_by_sections;
    digits = 9;
    case 0: digits = digits * 10 + 1;
    case 7:
    default:
      shared_by_sections = 2;
      digits = digits * 10 + shared_by_sections;
      if (selector == 7) break;
    case 1: digits = digits * 10 + 3;
    case 2: digits = digits * 10 + 4; break;
    case 3: digits = digits * 10 + 5;
    case 4: shared_by_sections = 6; digits = digits * 10 + shared_by_sections;
  }
  return digits;
}

int without_default(int selector) {
  switch (selector) {
    int unused;
    case 0: return 1;
  }
  return 2;
}

[numthreads(1, 1, 1)]
void main() {
  show(path(0));             // 1234
  show(path(1));             // 34
  show(path(2));             // 4
  show(path(3));             // 56
  show(path(4));             // 6
  show(path(5));             // 234
  show(path(7));             // 2
  show(without_default(1));  // 2
}

int varying(int selector : S) : SV_Target { return path(selector); }
