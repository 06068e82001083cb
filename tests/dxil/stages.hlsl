// RUN: -T hs_6_0 -E hull -Fo out
// RUN: -T ds_6_0 -E domain -Fo out
// RUN: -T gs_6_0 -E geometry -Fo out
// RUN: -T vs_6_1 -E views -Fo out
struct Point {
  float2 p : P;
};
struct Factors {
  float edges[2] : SV_TessFactor;
  float extra : EXTRA;
};

Factors factors(InputPatch<Point, 2> inputs, OutputPatch<Point, 2> outputs) {
  Factors result = {inputs[0].p.x, 4, outputs[1].p.x};
  return result;
}

[domain("isoline")][partitioning("integer")][outputtopology("line")][outputcontrolpoints(2)]
[patchconstantfunc("factors")]
Point hull(InputPatch<Point, 2> inputs, uint i : SV_OutputControlPointID) {
  Point result = {inputs[i].p.yx};
  return result;
}

[domain("isoline")]
float2 domain(Factors constants, OutputPatch<Point, 2> points, float2 at : SV_DomainLocation) : OUT {
  return float2(points[1].p.y * at.x, constants.extra);
}

[maxvertexcount(2)][instance(3)]
void geometry(line Point ends[2], uint id : SV_PrimitiveID, inout PointStream<Point> first,
              inout PointStream<Point> second) {
  second.Append(ends[id]);
  second.RestartStrip();
}

// x depends on the view, y on an input through a branch, and z on one through memory.
float3 views(float3 a : A, uint view : SV_ViewID) : OUT {
  float memory[2] = {0, 0};
  memory[(uint)a.z] = 1;
  float chosen = 0;
  [branch] if (a.y > 0) chosen = 2;
  return float3(view, chosen, memory[0]);
}
