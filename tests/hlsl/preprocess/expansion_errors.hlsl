// RUN: -P
#define PAIR(a, b) a##b
#define SOME(a, b, ...) a
PAIR(1)
PAIR(1, 2, 3)
SOME(1)
PAIR(+, -) PAIR(/, /)
_Pragma(once)
PAIR(1,
