// RUN: -T cs_6_0 --emit-ir
// Memory that other threads share is written only where the source says, but a texel can only be written whole.
RWStructuredBuffer<float4> buffer;
RWTexture2D<float2> image;
groupshared float2x2 tile;

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
  buffer[i].wy = tile._m01;
  tile[i].x = 1;
  image[i.xx].y += 2;
}
