// RUN: -T lib_6_6 -Fo out
// RUN: -T lib_6_6 -D WRONG
static float total = 1;

// A shader needs what this needs, and shares the static with it.
[noinline] void add_slope(float x) { total += ddx(x); }

[shader("pixel")] float shade(float x : X) : SV_Target {
  add_slope(x);
  return total;
}

#ifdef WRONG
[shader("raygeneration")] void trace() { add_slope(1); }
#endif
