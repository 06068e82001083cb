// RUN: -T cs_6_0 -spirv -E list -Fo out
// RUN: -T cs_6_0 -spirv -E raw -Fo out
// RUN: -T cs_6_0 -spirv -E null
// RUN: -T cs_6_0 -spirv -E list -D BAD
struct Node;
typedef vk::BufferPointer<Node, 16> Link;
struct Node {
  int weight;
  uint visits;
  Link next;
};
struct Roots {
  Link first;
  uint64_t address;
};
[[vk::push_constant]] Roots roots;

[numthreads(1, 1, 1)] void list() {
  for (Link at = roots.first; (bool)at; at = at.Get().next) InterlockedAdd(at.Get().visits, at.Get().weight);
}

[numthreads(1, 1, 1)] void raw() {
  vk::RawBufferStore(roots.address, vk::RawBufferLoad<float2x2>(roots.address + 16, 8)[1]);
  vk::reinterpret_pointer_cast<bool>(roots.first).Get() = true;
}

[numthreads(1, 1, 1)] void null() { roots.first.Get() = (Node)0; }

#ifdef BAD
void bad() {
  Link unset;
  vk::BufferPointer<float, 3> odd = roots.first;
  vk::static_pointer_cast<Roots>(roots.first);
  vk::reinterpret_pointer_cast<float, 32>(roots.first);
}
#endif
