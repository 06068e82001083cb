// RUN: -T lib_6_3
// A tie goes to the plain function for an operator, and where the result is an array. Every assertion holds.
struct S {
  template <typename T> float operator+(T other);
  int operator+(S other);
};
template <typename T> T twice(T value);
uint twice(int value[2])[2];

template <typename T> struct IsVolatile { static const bool value = false; };
template <typename T> struct IsVolatile<volatile T> { static const bool value = true; };

void ties(S s, int pair[2]) {
  _Static_assert(std::is_same<__decltype(s + s), int>::value, "");
  _Static_assert(std::is_same<__decltype(twice(pair)[0]), uint>::value, "");
  _Static_assert(!IsVolatile<int>::value, "");
}
