// RUN: -T hs_6_0 -E hull --emit-ir=final
// RUN: -T ds_6_0 -E domain --emit-ir=final
struct Point { float x : X; float y : Y; };
struct OnlyY { float y : Y; };
struct Factors { float edges[2] : SV_TessFactor; };

Factors factors(InputPatch<OnlyY, 4> input, OutputPatch<Point, 2> output) {
  Factors result = { input[3].y, output[1].x };
  return result;
}

[domain("isoline")] [partitioning("integer")] [outputtopology("line")]
[outputcontrolpoints(2)] [patchconstantfunc("factors")]
Point hull(InputPatch<Point, 4> input) { return input[0]; }

[domain("isoline")]
float domain(Factors factors, OutputPatch<Point, 2> patch) : X { return patch[1].y + factors.edges[0]; }
