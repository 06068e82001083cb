// RUN: -T cs_6_0 -spirv --emit-ir=final
#include "../lower/values.hlsli"

template <typename T>
struct Box {
  T held;
  template <typename U>
  T plus(U other);
};

template <typename T>
template <typename U>
T Box<T>::plus(U other) {
  return held + (T)other;
}

[numthreads(1, 1, 1)]
void main() {
  Box<int> whole = { 1 };
  Box<float> real = { 1 };
  show(whole.plus(2.5f) * 2);  // 6
  show(real.plus(2.5f) * 2);   // 7
}
