// RUN: -P -I include/search -MD
#define COMPUTED <searched.hlsli>
#include "include/once.hlsli"
#include "include\nested\..\once.hlsli"
#include "include/guarded.hlsli"
#include "./include/guarded.hlsli"
#undef GUARDED
#include "include/guarded.hlsli"
#include "include/half_guarded.hlsli"
#include "include/half_guarded.hlsli"
#include "include/nested/outer.hlsli"
#include COMPUTED
