// RUN: -P
// RUN: -P -ignore-line-directives
#define HUNDRED 100
#line HUNDRED
__LINE__ __FILE__
#line 7 "folder\\other.hlsl"
__LINE__ __FILE__
# 20 "marker.hlsl" 2
#warning here
