// RUN: -T cs_6_2 -spirv -enable-16bit-types -Wno-conversion --emit-ir=final
#include "values.hlsli"

int fall(int selector) {
  int trace = 0;
  switch (selector) {
    case 0:
      int declared_here;
      declared_here = 1;
      trace = declared_here;
    case 1:
      declared_here = 2;
      trace = trace * 10 + declared_here;
      if (selector == 1) break;
    default:
    case 7:
      trace = trace * 10 + 3;
    case -2:
      trace = trace * 10 + 4;
      break;
    case 5:
      return 5;
  }
  return trace;
}

[numthreads(1, 1, 1)]
void main() {
  show(fall(0));   // 1234
  show(fall(1));   // 2
  show(fall(9));   // 34
  show(fall(-2));  // 4
  show(fall(5));   // 5

  int trace = 0;
  [unroll] for (int i = 1; i < 6; ++i) {
    switch (i) {
      case 2: continue;
      case 3: break;
      default: trace += 1;
    }
    if (i == 4) break;
    trace *= 10;
  }
  show(trace);  // 101

  int j = 0;
  [unroll] do {
    if (++j < 9) continue;
  } while (j < 3);
  show(j);  // 3
}
