// `unorm` does not stop a texture from converting, and stays with its declaration.
// RUN: -T cs_6_6 --emit-ir=final

RWTexture2D<unorm float> bound;

void clear(RWTexture2D<float> texture) { texture[uint2(0, 0)] = 0; }

[numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
  RWTexture2D<snorm float> chosen = id == 0 ? ResourceDescriptorHeap[4] : ResourceDescriptorHeap[5];
  clear(bound);
  clear(chosen);
}
