// RUN: -T lib_6_3 -default-linkage external --emit-ir=final
// The patch-constant function is exported once, with its hull shader.
struct Point { float x : X; };

void factors(InputPatch<Point, 1> points, out float edges[2] : SV_TessFactor) { edges[0] = edges[1] = 1; }

[shader("hull")] [domain("isoline")] [partitioning("integer")] [outputtopology("line")]
[outputcontrolpoints(1)] [patchconstantfunc("factors")]
void hull(InputPatch<Point, 1> points) {}
