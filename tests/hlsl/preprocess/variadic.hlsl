// RUN: -P
#define ALL(...) f(__VA_ARGS__)
#define REST(first, ...) g(first, ## __VA_ARGS__)
#define NAMED(items...) #items
#define THIRD(a, b, c, ...) c
#define COUNT(...) THIRD(__VA_ARGS__, 2, 1)
ALL() ALL(1) ALL(1, (2, 3), 4)
REST(1) REST(1, 2, 3)
NAMED(a,b, c)
COUNT(x) COUNT(x, y)
