// RUN: -T ps_6_0 -Zi -E paths --emit-ir=final
// RUN: -T ps_6_0 -Zi -E by_reference --emit-ir=final
// RUN: -T ps_6_0 -Zi -E copied --emit-ir=final
// RUN: -T ps_6_0 -Zi -E indexed --emit-ir=final
// RUN: -T ps_6_0 -Zi -E unrolled --emit-ir=final

// A select loses the assignment in its arm, and a dead value hides the one before it.
float paths(float x : X) : SV_Target {
  float y = x * x;
  if (x > 1) y = 2;
  float result = y + 1;
  y = sin(x);
  return result;
}

// One store is of both the parameter and the caller's variable, but only until the call ends.
void bump(inout float part) { part += 1; }
float2 by_reference(float2 pair : P) : SV_Target {
  bump(pair.y);
  pair.y *= 3;
  return pair;
}

// The fields of a copy show once they are loaded.
struct Light {
  float power;
  float range;
  float unused;
};
Light sun;
float copied() : SV_Target {
  Light light = sun;
  return light.range * light.power;
}

struct Item {
  int key;
  float2 value;
};
float indexed(uint i : I, uint j : J) : SV_Target {
  Item items[4];
  items[i].value.y = 1;
  return items[j].value.y;
}

float unrolled(float x : X) : SV_Target {
  [unroll] for (int i = 0; i < 2; ++i) x = sqrt(x);
  return x;
}
