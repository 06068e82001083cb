// RUN: -T lib_6_3
// RUN: -T lib_6_3 -Wno-unused -Wno-parentheses -Wno-conversion -Wno-empty-body -Wno-switch -Wno-comma-in-init
enum Side { Left, Right };
struct Bits { uint two : 2; };
void slips(int i, uint u, Side side, Bits bits) {
  i == 1;
  sin(1.0 * i);
  if (i = 1) u = 1;
  if (i);
  if (i) if (u) u = 1; else u = 2;
  u = i & 1 == 0;
  u = i << 1 + u;
  u = i & u | 1;
  u = i && u || i;
  i = 1.5;
  i = 5000000000;
  bits.two = 4;
  float2 pair = (1, 2);
  min10float low;
  switch (side) { case Left: break; }
}

#define EITHER(a, b) a && b || a
#define NOTHING
void meant(int i, uint u, Side side) {
  (void)i;
  if ((i = 1)) NOTHING;
  u = (i & 1) == 0;
  u = i == 1 & u == 2;
  u = EITHER(i, u);
  i = 2.0;
  i = (int)1.5;
  i = 0xffffffff;
  switch (side) { case Left: case Right: break; }
}
