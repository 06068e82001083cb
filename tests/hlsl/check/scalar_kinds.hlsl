// RUN: -T lib_6_3 -Wno-conversion
// RUN: -T lib_6_3 -Wno-conversion -enable-16bit-types
// Every assertion holds, so nothing is printed.
#define HAS_TYPE(expression, type) _Static_assert(std::is_same<__decltype(expression), type>::value, #expression)

min10float pick(min10float);
min16float pick(min16float);
half pick(half);
enum Flags : uint { A = 1 };

void types(min10float ten, min16float sixteen, half h, min12int twelve, min16uint u) {
  HAS_TYPE(pick(ten * 2.0), min10float);
  HAS_TYPE(pick(ten * sixteen), min16float);
  HAS_TYPE(pick(abs(sixteen)), min16float);
  HAS_TYPE(pick(h), half);
  HAS_TYPE(twelve + 1, min12int);
  HAS_TYPE(twelve + u, min16uint);
  HAS_TYPE(A - 2, int);
  _Static_assert(sizeof(min16float) == 2, "");
  _Static_assert(!std::is_same<__decltype(1.0), float>::value, "a literal has a type of its own");
  _Static_assert(0x1.8p1 == 3, "");
}
