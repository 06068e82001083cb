// RUN: -P -DCASE=1
// RUN: -P -DCASE=2
// RUN: -P -DCASE=3
// RUN: -P -DCASE=4
// RUN: -P -DCASE=5
#if CASE == 1
#include "missing.hlsli"
#elif CASE == 2
#include "Include\Once.hlsli"
#elif CASE == 3
#include <include/once.hlsli>
#elif CASE == 4
#include <vk/other.h>
#else
#include
#include ""
#include "include/broken.hlsli"
#endif
