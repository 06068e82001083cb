// RUN: -P
#define X16(x) x x x x x x x x x x x x x x x x
X16(X16(X16(X16(X16(X16(X16(X16(0))))))))
