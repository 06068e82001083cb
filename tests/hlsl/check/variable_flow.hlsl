// RUN: -T lib_6_3
// RUN: -T lib_6_3 -Wall -Wno-parameter-usage
void never(out float x) {}
void one_arm(out float x, bool c) { if (c) x = 1; }
void early(out float x, bool c) { if (c) return; x = 1; }
void read(out float x) { x += 1; }

void both(out float x, bool c) { if (c) x = 1; else x = 2; }
void handed(out float x) { both(x, true); }
void maybe(out float x, bool c) { if (c) x = 1; if (!c) x = 2; }
void looped(out float x, int n) { for (int i = 0; i < n; ++i) x = i; }
void excused([maybe_unused] out float x) { int idle; }
