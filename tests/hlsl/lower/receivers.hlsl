// RUN: -T cs_6_0 --emit-ir
// A method is lowered for each space that it is called on, so a large receiver is never copied.
struct Light {
  float power[256];
  float at(uint i) { return power[i]; }
};
ConstantBuffer<Light> constants;
RWStructuredBuffer<Light> lights;

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) { lights[0].power[i] = constants.at(i) + lights[1].at(i); }
