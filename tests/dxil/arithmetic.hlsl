// RUN: -T ps_6_0 -E bits -Fo out
// RUN: -T ps_6_0 -E precision -Fo out
// RUN: -T ps_6_0 -E tables -Fo out
// RUN: -T ps_6_0 -E older_models -Fo out

// LLVM leaves a long shift undefined, and DXIL counts a high bit from the top.
uint3 bits(uint2 a : A, uint n : N) : SV_Target { return uint3(a << n, firstbithigh(n)); }

float3 precision(float x : X, min16float y : Y) : SV_Target {
  precise float exact = sqrt(x) * x;
  return float3(exact, -x, y * 0.1);
}

static const float kTable[3] = {1, 2, 4};
float tables(uint i : I) : SV_Target {
  float local[2] = {0, 0};
  local[i] = kTable[i];
  return local[1];
}

uint2 older_models(bool b : B) : SV_Target {
  if (b) discard;
  return uint2(IsHelperLane(), QuadAny(b));
}
