// RUN: -T ps_6_0 -E unset
// RUN: -T ps_6_0 -E unset -spirv
// RUN: -T ps_6_0 -E guarded
// RUN: -T ps_6_0 -E past_vector
Buffer<float> weights;
float2 scale;

float unset(uint key : KEY) : SV_Target {
  Buffer<float> chosen;
  if (key > 0) chosen = weights;
  return chosen[0];
}

bool find(uint key, out Buffer<float> found) {
  if (key == 0) return false;
  found = weights;
  return true;
}

float guarded(uint key : KEY) : SV_Target {
  Buffer<float> chosen;
  return find(key, chosen) ? chosen[0] : 0;
}

float past_vector() : SV_Target {
  uint index = 2;
  return scale[index];
}
