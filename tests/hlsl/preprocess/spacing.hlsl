// RUN: -P
// Printed tokens must not run together.
#define SAME(x) x
#define MINUS -
-MINUS SAME(a)SAME(b) SAME(1)SAME(.5) SAME(/)SAME(/) SAME(<)= SAME(1e)+2 SAME(a).x SAME(+)SAME(-)
