// RUN: -T cs_6_2 -spirv -enable-16bit-types -Wno-conversion --emit-ir=final
#include "values.hlsli"

struct Counter {
  int count;
  int get() { return count; }
  void add(int amount) { count += amount; }
  int add_and_get(int amount) { add(amount); return get(); }
};
struct Named : Counter { int id; };

static int total = 1;
static Counter shared_counter = { 30 };

Counter make() { Counter c = { 4 }; return c; }
int overwrite(inout int x) { x = 9; return total; }
int both(inout int first, inout int second) { first = 5; return second; }
void halve(inout float x) { x /= 2; }
void set_first(out int2 v) { v.x = 8; }
int spoil(int4 copy) { copy.x = 0; return copy.y; }

[numthreads(1, 1, 1)]
void main() {
  show(overwrite(total));  // 1: the global changes only on return
  show(total);             // 9

  int n = 3;
  show(both(n, n));  // 3
  n = 7;
  halve(n);
  show(n);  // 3

  int4 v = int4(1, 2, 3, 4);
  show(spoil(v));  // 2
  show4(v);        // 1234
  Named named = { 10, 6 };
  named.add(named.id);
  show(named.get());                    // 16
  show(make().add_and_get(1));          // 5
  show(shared_counter.add_and_get(2));  // 32
  show(shared_counter.count);           // 32
}
