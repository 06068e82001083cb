// RUN: -P
#if
#elif 1 +
#elif (1
#elif 1 2
#elif 1.5
#elif 4 / (2 - 2)
#elif defined(3)
#elif MISSING(1)
#elif 99999999999999999999
#endif
