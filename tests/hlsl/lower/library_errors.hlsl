// RUN: -T lib_6_6 -D CASE=1
// RUN: -T lib_6_6 -D CASE=2
// RUN: -T lib_6_6 -D CASE=3
// RUN: -T lib_6_7 -D CASE=4
// RUN: -T lib_6_6 -D CASE=5
// RUN: -T lib_6_6 -D CASE=6
// RUN: -T lib_6_6 -D CASE=7
// RUN: -T lib_6_6 -D CASE=8
// RUN: -T lib_6_6 -D CASE=9
// RUN: -T lib_6_6 -exports absent
struct Payload { float value; };

#if CASE == 1
[shader("miss")] float result(inout Payload payload) { return 0; }
#elif CASE == 2
[shader("miss")] void direction(Payload payload) {}
#elif CASE == 3
[shader("closesthit")] void attributes(inout Payload payload, float2 uv) {}
#elif CASE == 4
[shader("miss")] void unqualified(inout Payload payload) {}
#elif CASE == 5
[shader("miss")] void misplaced(inout Payload payload) { payload.value = HitKind(); }
#elif CASE == 6
export float resource(Buffer<float> values) { return values[0]; }
#elif CASE == 7
static Buffer<int> chosen;
Buffer<int> first;
export void choose() { chosen = first; }
#elif CASE == 8
[shader("fragment")] void unknown() {}
#elif CASE == 9
[shader("vertex")] void twice() {}
[shader("pixel")] void twice(float x : X) {}
#endif
