// RUN: -T cs_6_0 --emit-ir=final
// Each store should equal its index.
template <typename A, typename B> struct Same { static const uint value = 0; };
template <typename A> struct Same<A, A> { static const uint value = 1; };

template <uint N> struct Factorial { static const uint value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static const uint value = 1; };

template <typename T, int N> uint width(vector<T, N>) { return N; }
template <typename T, uint N> T last(T items[N]) { return items[N - 1]; }

template <typename T> uint kind(T) { return 99; }
template <> uint kind<float>(float) { return 5; }

template <bool, typename T = void> struct EnableIf {};
template <typename T> struct EnableIf<true, T> { using type = T; };
template <typename T> typename EnableIf<sizeof(T) == 4, uint>::type by_size(T) { return 99; }
template <typename T> typename EnableIf<sizeof(T) == 8, uint>::type by_size(T) { return 7; }

template <typename T, typename U = vector<T, 2> > struct Box {
  T item;
  Box operator+(Box other) { Box sum = {item + other.item}; return sum; }
  T twice();
  template <typename V> V as() { return (V)item; }
  void never_called() { item.no_such_member(); }
};
template <typename T, typename U> T Box<T, U>::twice() { return item * 2; }

template <typename T> T declared_first(T);
uint calls_prototype() { return declared_first(10u); }
template <typename T> T declared_first(T x) { return x + 1; }

template <typename T> using Pair = vector<T, 2>;
template <int N> uint guarded(uint items[2]) { return N > 2 ? items[2] : items[1]; }

RWStructuredBuffer<uint> results;

[numthreads(1, 1, 1)]
void main() {
  uint items[2] = {3, 4};
  Box<uint> box = {4};
  results[0] = Same<int, uint>::value;
  results[1] = Same<Pair<float>, float2>::value;
  results[2] = Factorial<2>::value;
  results[3] = width(float3(0, 0, 0));
  results[4] = last(items);
  results[5] = kind(1.0);
  results[6] = Factorial<3>::value;
  results[7] = by_size(1.0l);
  results[8] = (box + box).item;
  results[9] = box.twice() + 1;
  results[10] = box.as<float>() * 2.5;
  results[11] = calls_prototype();
  results[12] = guarded<2>(items) * 3;
}
