// RUN: -T hs_6_0 -spirv -Fo out
struct Point { float height : HEIGHT; };
struct Factors { float edges[2] : SV_TessFactor; };

Factors factors(OutputPatch<Point, 2> points) {
  Factors result = {points[1].height, 1};
  return result;
}

[domain("isoline")] [partitioning("integer")] [outputtopology("line")]
[outputcontrolpoints(2)] [patchconstantfunc("factors")]
Point main(InputPatch<Point, 2> points, uint i : SV_OutputControlPointID) { return points[i]; }
