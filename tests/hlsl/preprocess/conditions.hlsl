// RUN: -P
#define ONE 1
#define HAS(x) defined(x)
#if 1 + 2 * 3 == 7 && (1 << 4 | 1) == 0x11 && 010 == 0b1000 && -7 / 2 == -3 && -7 % 2 == -1 && 'a' == 97
arithmetic
#endif
#if -1 < 0 && -1 > 0u && ~0 == -1 && (-8 >> 1) == -4 && 0xffffffffffffffff > 0 && (1 ? -1 : 0u) > 0
signs
#endif
#if defined ONE && defined(ONE) && !defined(TWO) && HAS(TWO) == 0 && UNKNOWN == 0 && true && !false
names
#endif
#if 0 && 1 / 0 || 1 || 1 % 0
short_circuits
#endif
#if ONE == 0
wrong
#elif ONE == 1
first_true_branch
#elif 1 / 0
wrong
#else
wrong
#endif
#if __has_include("conditions.hlsl") && !__has_include(<no/such.h>) && defined(__has_include) && !__has_feature(x)
has_include
#endif
