// RUN: -P -DCASE=1
// RUN: -P -DCASE=2
// RUN: -P -DCASE=3
// RUN: -P -DCASE=4
#if CASE == 1
#include "missing.hlsli"
#elif CASE == 2
#include "Include\Once.hlsli"
#elif CASE == 3
#include <include/once.hlsli>
#else
#include
#include ""
#include "include/broken.hlsli"
#endif
