// RUN: -T cs_6_0 --target cpu -E uniform_stays_scalar --emit-ir=thread
// RUN: -T cs_6_0 --target cpu -E uniform_stays_scalar --emit-ir=packet
// RUN: -T cs_6_0 --target cpu -E lanes_leave_a_loop --emit-ir=packet
groupshared uint items[16];

[numthreads(4, 1, 1)]
void uniform_stays_scalar(uint index : SV_GroupIndex, uint group : SV_GroupID) {
  if (group != 0) items[index + 4] = items[group] * 3 + index;
}

[numthreads(4, 1, 1)]
void lanes_leave_a_loop(uint index : SV_GroupIndex) {
  uint steps = 0;
  for (uint x = items[index]; x > 1; x /= 3) ++steps;
  items[index] = steps;
}
