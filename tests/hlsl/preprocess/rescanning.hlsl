// RUN: -P
#define SELF SELF + 1
#define PING PONG
#define PONG PING
#define TWICE(x) x x
#define CALL(f) f(2)
#define LATE TWICE
#define OPEN TWICE(
#define CHAIN(a) a * LINK
#define LINK(a) CHAIN(a)
#define NOTHING
#define NO_ARGUMENTS() none
SELF; PING; PONG;
TWICE(SELF); TWICE(TWICE(1));
CALL(TWICE); CALL(CALL);
LATE(3); OPEN 4);
CHAIN(2)(9);
TWICE; TWICE NOTHING (5);
TWICE
  ((a, b));
NOTHING starts_its_line NO_ARGUMENTS();
