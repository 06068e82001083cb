// RUN: -P
// A macro's name inside a number does not expand.
#define xx WRONG
#define INF WRONG
#define N right
1.xx 1.0.xx .5.xx 1.#INF 1e+N 0x1e+N 0x1p-N v.N 1-N
