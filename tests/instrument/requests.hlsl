// RUN: opt -T cs_6_0 -o out.dxil -hlsl-dxil-remove-discard
// RUN: opt -T cs_6_0 -o out.dxil -remove_discards
// RUN: opt -T cs_6_0 -o out.dxil -constant_color,red=1,constant-blue=dark,mod-mode=2 -reduce_msaa,all
// RUN: opt -T cs_6_0 -o out.bin
// RUN: opt -T cs_6_0 -o out.dxil --stop-after=sweep
// RUN: -T cs_6_0 --stop-after=link_library
// RUN: -T cs_6_0 --stop-after=scalarize:2
// RUN: -T cs_6_0 --print-after sweeep
// RUN: -T cs_6_0 -expand_trigonometry --print-after hlsl-dxil-expand-trig-intrinsics -Fo out
// RUN: -T cs_6_0 --passes=scalarize --emit-ir
// RUN: -T cs_6_0 --passes=sweep -Fo out

RWStructuredBuffer<float> values;

[numthreads(1, 1, 1)]
void main() { values[0] = tan(values[1]); }
