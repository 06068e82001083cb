// RUN: -T cs_6_8 -spirv --emit-ir
// RUN: -T cs_6_8 -Fo out
// RUN: -T cs_6_8 -E faulty

RWBuffer<uint> buffer;

[numthreads(1, 1, 1)] void main() {
  GroupMemoryBarrierWithGroupSync();
  Barrier(GROUP_SHARED_MEMORY, GROUP_SCOPE | GROUP_SYNC);
  AllMemoryBarrier();
  Barrier(ALL_MEMORY, DEVICE_SCOPE);
  Barrier(buffer, GROUP_SCOPE);
}

[numthreads(1, 1, 1)] void faulty() {
  Barrier(buffer[0], 0);
  Barrier(16, 0);
  Barrier(NODE_INPUT_MEMORY, 0);
  Barrier(GROUP_SHARED_MEMORY, DEVICE_SCOPE);
}
