// RUN: -T ps_6_0 -spirv -Fo out
// Memory that the application sees keeps its signedness, and only the unsigned division needs casts.
Texture2D<int> heights;

int2 main(nointerpolation int2 at : AT, nointerpolation uint count : COUNT) : SV_Target {
  return at + int2(heights[at] >> count, uint(at.x) / count);
}
