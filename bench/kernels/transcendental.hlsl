StructuredBuffer<float> input : register(t0);
RWStructuredBuffer<float> output : register(u1);

[numthreads(256, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
  float x = input[id];
  output[id] = exp(-x) * sin(20 * x) + log(1 + x) * cos(7 * x) + pow(x + 0.5, 2.4) + sqrt(x);
}
