// RUN: -T cs_6_2 -spirv -enable-16bit-types -Wno-conversion --emit-ir=final
#include "values.hlsli"

static int order;
int take() { return ++order; }

static int first = take();
static int unread = take();
static const int third = take();
static const int4 table[2] = { 1, 2, 3, 4, int4(5, 6, 7, 8) };

int count() {
  static int calls = 10;
  return ++calls;
}
int remember(int x) {
  static int kept = x;
  return kept;
}

[numthreads(1, 1, 1)]
void main() {
  show(first);      // 1
  show(third);      // 3
  show4(table[1]);  // 5678
  count();
  show(count());      // 12
  show(remember(4));  // 4
  show(remember(5));  // 4
}
