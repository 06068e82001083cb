// RUN: -T cs_6_0 --emit-ir=final
// What is declared in one place, and completed in another.
RWBuffer<int> shown;

template <typename T> struct Tree { struct Leaf; T size(); };
typedef Tree<int> Early;  // Named long before it needs its members.
template <typename U> struct Tree<U>::Leaf { U weight; };
template <typename T> T Tree<T>::size() { return 4; }

template <typename T> struct Forest { T size(); };
template <typename T> T Forest<T>::size() { Early tree; return tree.size(); }

struct Base { int pick(int x) { return 1; } int pick(int2 x) { return 20; } };
struct Derived : Base { using Base::pick; int pick(int x) { return 300; } };

int scaled(int by);
int scaled(int by = 7);

[numthreads(2, 1, 1)] void main();
[RootSignature("DescriptorTable(UAV(u0))")] void main() {
  Tree<float>::Leaf leaf = {1.5};
  Forest<uint> forest;
  Derived derived;
  shown[0] = leaf.weight * 2;                              // 3
  shown[1] = forest.size();                                // 4
  shown[2] = derived.pick(0) + derived.pick(int2(0, 0));   // 320
  shown[3] = scaled();                                     // 14
}

int scaled(int by) { return 2 * by; }
