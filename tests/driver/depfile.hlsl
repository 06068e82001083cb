// RUN: -T cs_6_0 -M -Fo "out dir/a$b#.dxil" -Fh a.h
// RUN: -P -MF rule.d -H
#include "depfile.hlsli"
