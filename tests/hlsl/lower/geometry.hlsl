// RUN: -T gs_6_0 --emit-ir=final
struct Vertex { float4 position : SV_Position; };

[maxvertexcount(2)]
void main(line Vertex ends[2], uint id : SV_PrimitiveID, inout PointStream<Vertex> first,
          inout PointStream<Vertex> second) {
  first.Append(ends[id]);
  second.Append(ends[0]);
  second.RestartStrip();
}
