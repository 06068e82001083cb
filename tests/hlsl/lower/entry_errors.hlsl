// RUN: -T ps_6_0 -E absent
// RUN: -T ps_6_0 -E overloaded
// RUN: -T ps_6_0 -E no_semantic
// RUN: -T ps_6_0 -E no_semantic -spirv
// RUN: -T ps_6_0 -E unknown_system_value
// RUN: -T ps_6_0 -E takes_resource
// RUN: -T cs_6_0 -E plain
// RUN: -T vs_6_0 -E threaded
// RUN: -T cs_6_5 -E early_wave
// RUN: -T gs_6_0 -E short_triangle
// RUN: -T hs_6_0 -E no_factors
// RUN: -T ps_6_0 -E recursive
// RUN: -T ps_6_0 -E calls_undefined
void overloaded() {}
void overloaded(float x : X) {}

struct Input {
  float bare;
};
void no_semantic(Input input) {}
void unknown_system_value(float x : SV_Colour) {}
void takes_resource(Texture2D image : T) {}
void plain() {}
[numthreads(1, 1, 1)] void threaded() {}
[numthreads(1, 1, 1)] [WaveSize(32)] void early_wave() {}
[maxvertexcount(1)] void short_triangle(triangle float x[2] : X) {}

[domain("tri")] [outputtopology("point")] [outputcontrolpoints(3)] [patchconstantfunc("plain")]
void no_factors() {}

void ping();
void pong() { ping(); }
void ping() { pong(); }
void recursive() { ping(); }

void undefined();
void calls_undefined() { undefined(); }
