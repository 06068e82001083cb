// RUN: -P
#frobnicate
#define 3
#define A(x, x)
#define B(x
#define C(x) #y
#define D ## x
#line twelve
#pragma pack_matrix(diagonal)
#pragma dxc diagnostic ignored "-W
#endif
#ifdef A B
#else
#else
#endif
#error stop, "please"
#if 1
/* never closed
