// RUN: -T vs_6_0 -spirv -Fo out
// RUN: -T vs_6_0 -spirv -fvk-stage-io-order=alpha -Fo out
// RUN: -T vs_6_0 -spirv -pack-optimized -Fo out
struct Out {
  float2 uv[2] : UV;
  bool is_edge : EDGE;
  noperspective float depth : DEPTH;
};

Out main(float2x2 unused : UNUSED, float depth : DEPTH) {
  Out result;
  result.uv[0] = result.uv[1] = 0;
  result.is_edge = true;
  result.depth = depth;
  return result;
}
