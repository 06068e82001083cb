StructuredBuffer<float> input : register(t0);
RWStructuredBuffer<float> output : register(u1);

[numthreads(256, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
  output[id] = 2 * input[id] + input[id + 1];
}
