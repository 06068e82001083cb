#if !defined(HALF)
#define HALF
first_time
#endif
every_time
