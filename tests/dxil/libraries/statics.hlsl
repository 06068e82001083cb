// RUN: -T lib_6_3 --emit-ir=final
static int calls;
static float scale = 2;

export int count() { return ++calls; }
export float grow() { return scale *= 2; }
