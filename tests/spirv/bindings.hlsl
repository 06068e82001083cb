// RUN: -T cs_6_0 -spirv -Fo out
// RUN: -T cs_6_0 -spirv -fvk-t-shift 10 0 -fvk-u-shift 20 all -fvk-auto-shift-bindings -fvk-bind-globals 7 3 -Fo out
Texture2D unused : register(t0);  // Still takes its binding.
Buffer<uint> automatic;
uint loose;
[[vk::binding(2), vk::counter_binding(9)]] ConsumeStructuredBuffer<uint> queue;
RWStructuredBuffer<uint> counted : register(u1, space1);

[numthreads(1, 1, 1)]
void main() { counted[counted.IncrementCounter()] = automatic[loose] + queue.Consume(); }
