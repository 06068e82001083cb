// RUN: -T ps_6_0 -Fo out
// RUN: -T ps_6_6 -Fo out
// RUN: -T ps_6_0 -E reserved -D RESERVE -flegacy-resource-reservation -Fo out
// RUN: -T ps_6_6 -E heap -Fo out
// RUN: -T ps_6_0 -E overlap

Texture1D<float> fixed : register(t2);
Texture1D<float> unused : register(t0);
Texture1D<float> pair[2];
#ifdef RESERVE
Texture1D<float> unbounded[1];
#else
Texture1D<float> unbounded[];
#endif
Texture1D<float> elsewhere : register(space3);

float main(uint i : I) : SV_Target {
  return unbounded[NonUniformResourceIndex(i) + 1][0] + fixed[0] + pair[i][0] + elsewhere[0];
}

float reserved() : SV_Target { return pair[1][0]; }

#if __SHADER_TARGET_MINOR >= 6
float heap(uint i : I) : SV_Target {
  Texture2D<float> image = ResourceDescriptorHeap[NonUniformResourceIndex(i)];
  SamplerState filter = SamplerDescriptorHeap[1];
  return image.Sample(filter, 0.5);
}
#endif

Texture1D<float> clash[4] : register(t1);
float overlap() : SV_Target { return fixed[0] + clash[3][0]; }
