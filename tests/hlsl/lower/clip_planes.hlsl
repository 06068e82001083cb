// RUN: -T vs_6_0 --emit-ir=final
// RUN: -T vs_6_0 -E unplaced
float4 near_plane;
float4 others[2];
struct Vertex { float2 uv : UV; float4 position : SV_Position; };
[clipplanes(near_plane, others[1])] Vertex main(Vertex vertex) { return vertex; }
[clipplanes(near_plane)] float4 unplaced() : COLOR { return 0; }
